//! Time, requests and memory of whole runs; docs/performance.md gives the method.

mod estate;
mod plans;

use std::env;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use estate::Estate;
use tempfile::TempDir;
use wait4::Wait4;

const TFAUDIT: &str = env!("CARGO_BIN_EXE_tfaudit");
const RUNS: usize = 7;
/// Makes this program measure the command that follows. A child counts the memory of its parent, so that must be small.
const MEASURE: &str = "--measure";

fn main() {
    let arguments: Vec<_> = env::args().skip(1).collect();
    match arguments.split_first() {
        Some((flag, command)) if flag == MEASURE => measure(command),
        _ if arguments.iter().any(|argument| argument == "--bench") => run_all(),
        _ => {}
    }
}

fn run_all() {
    println!("| Run | Seconds | Requests | MiB |\n|---|--:|--:|--:|");
    for (managed, in_account) in [(1_000, 1_000), (10_000, 10_000), (3, 10_000)] {
        let estate = Estate::start(managed, in_account);
        let cost = cost(
            estate.folder(),
            &estate.environment(),
            &[TFAUDIT, "check"],
            RUNS,
        );
        assert!(
            cost.output
                .contains(&format!("no findings; {managed} resources checked")),
            "{}",
            cost.output
        );
        cost.print(
            &format!("{managed} resources in an account of {in_account}"),
            estate.take_requests() / RUNS,
        );
        if managed == 1_000 {
            beside_terraform(&estate, managed);
        }
    }
    for (name, plan, verdict) in plans::all() {
        let folder = TempDir::new().expect("a scratch folder");
        fs::write(folder.path().join("plan.json"), plan).expect("room for the plan");
        let cost = cost(
            folder.path(),
            &[],
            &[TFAUDIT, "check", "plan.json", "--offline"],
            RUNS,
        );
        assert!(
            cost.output.contains(verdict),
            "{name}: {:?}",
            cost.output.lines().last()
        );
        cost.print(name, 0);
    }
    with_applied_plan();
    monorepo();
}

fn with_applied_plan() {
    let folder = TempDir::new().expect("a scratch folder");
    for (name, plan) in ["applied.json", "plan.json"]
        .into_iter()
        .zip(plans::repeated(10_000))
    {
        fs::write(folder.path().join(name), plan).expect("room for the plan");
    }
    let command = [
        TFAUDIT,
        "check",
        "--plan",
        "plan.json",
        "--applied",
        "applied.json",
        "--offline",
    ];
    let cost = cost(folder.path(), &[], &command, RUNS);
    assert!(
        cost.output.contains("10000 warnings"),
        "{:?}",
        cost.output.lines().last()
    );
    cost.print("10,000 perpetual diffs, with `--applied`", 0);
}

fn monorepo() {
    let folder = TempDir::new().expect("a scratch folder");
    for number in 0..1_000 {
        let root = folder.path().join(format!("root-{number}"));
        fs::create_dir(&root).expect("room for the root module");
        let files = [
            (
                "main.tf",
                "resource \"aws_iam_role\" \"r\" {\n  count = 10\n}\n".to_owned(),
            ),
            (
                "terraform.tfstate",
                r#"{"version": 4, "lineage": "bench", "resources": []}"#.to_owned(),
            ),
            ("plan.json", plans::small()),
        ];
        for (name, text) in files {
            fs::write(root.join(name), text).expect("room for the root module");
        }
    }
    let command = [
        TFAUDIT,
        "check",
        ".",
        "--recursive",
        "--plan",
        "plan.json",
        "--offline",
    ];
    let cost = cost(folder.path(), &[], &command, RUNS);
    assert!(
        cost.output.contains("10000 changes, none to read"),
        "{:?}",
        cost.output.lines().last()
    );
    cost.print("1,000 root modules of 10 changes, with `--recursive`", 0);
}

fn beside_terraform(estate: &Estate, resources: usize) {
    let (Ok(terraform), Ok(provider)) = (env::var("BENCH_TERRAFORM"), env::var("BENCH_PROVIDER"))
    else {
        return;
    };
    let environment = estate.environment();
    fs::copy(provider, estate.plugin_path()).expect("BENCH_PROVIDER names the provider's binary");
    cost(
        estate.folder(),
        &environment,
        &[&terraform, "init", "-plugin-dir=plugins"],
        1,
    );
    let cost = cost(
        estate.folder(),
        &environment,
        &[&terraform, "plan", "-refresh-only", "-no-color"],
        3,
    );
    assert_eq!(
        cost.output.matches("Refreshing state").count(),
        resources,
        "{}",
        cost.output
    );
    cost.print(
        "`terraform plan -refresh-only`, the same",
        estate.take_requests() / 3,
    );
}

struct Cost {
    seconds: f64,
    bytes: f64,
    output: String,
}

impl Cost {
    fn print(&self, name: &str, requests: usize) {
        println!(
            "| {name} | {:.3} | {requests} | {:.0} |",
            self.seconds,
            self.bytes / f64::from(1 << 20)
        );
    }
}

/// The run of median length.
fn cost(folder: &Path, environment: &[(&str, String)], command: &[&str], runs: usize) -> Cost {
    let run = |_| {
        let mut meter = Command::new(env::current_exe().expect("this program has a path"));
        meter
            .arg(MEASURE)
            .args(command)
            .current_dir(folder)
            .env_clear()
            .envs(environment.iter().cloned());
        let reading = meter.output().expect("this program starts");
        let (seconds, bytes) = serde_json::from_slice(&reading.stdout).expect("the command starts");
        Cost {
            seconds,
            bytes,
            output: fs::read_to_string(folder.join("output")).expect("its output is text"),
        }
    };
    let mut costs: Vec<_> = (0..runs).map(run).collect();
    costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    costs.swap_remove(runs / 2)
}

fn measure(command: &[String]) {
    let output = File::create("output").expect("room for the output");
    let errors = output.try_clone().expect("a second handle");
    let start = Instant::now();
    let child = Command::new(&command[0])
        .args(&command[1..])
        .stdout(output)
        .stderr(errors)
        .spawn();
    let usage = child
        .and_then(Wait4::wait4)
        .expect("the command runs")
        .rusage;
    println!("[{}, {}]", start.elapsed().as_secs_f64(), usage.maxrss);
}
