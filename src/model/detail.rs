use super::{Action, Address, Severity};

/// All that `show` says of one resource, besides its findings. It holds no secret.
#[derive(Clone, Debug)]
pub struct ResourceDetail {
    pub address: Address,
    /// `None` where nothing tells what the next apply does.
    pub action: Option<Action>,
    /// The action is worked out, and not taken from a plan.
    pub predicted: bool,
    /// Why there is no live column.
    pub unseen: Option<&'static str>,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    /// Why it is replaced: each line is a cause of the last one above it that is less deep.
    pub causes: Vec<(usize, String)>,
    /// What is destroyed with it.
    pub also_destroyed: Vec<String>,
    /// It has `prevent_destroy`.
    pub guarded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Configuration,
    State,
    Live,
    /// What Terraform's refresh stores, where that is neither of the two before it.
    Refreshed,
    Plan,
}

/// An attribute, or a difference inside the attribute above it.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub name: String,
    pub nested: bool,
    /// One for each of the table's columns, unclipped. Empty where that view has nothing to say.
    pub cells: Vec<String>,
    pub label: String,
    /// `None` where the cells are the same, or only sum up the rows below.
    pub weight: Option<Severity>,
}
