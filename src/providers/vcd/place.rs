//! Where an object is read, and which listing confirms that it is gone.

use super::api::is_forbidden;
use super::kind::{Collection, GATEWAYS, Kind};
use super::listing::Listing;
use super::target::{LookupResult, Target};
use super::user;
use super::xml::uuid;
use crate::http::Failure;
use crate::providers::lookup::FEW;

#[derive(Clone, Copy)]
pub enum Place {
    Entity(Kind),
    /// An entity, in the administrator's view where the login may read that.
    AdminEntity(Kind),
    User,
    Object(Collection),
    /// An object that is read below the first path, and listed only at the second, below its gateway.
    GatewayObject(&'static str, &'static str),
    /// At `path` below the object whose URN is the resource's ID. Its answer has `field`.
    Part {
        of: Collection,
        path: &'static str,
        field: &'static str,
    },
    /// An element of the list at this path below the resource's gateway.
    OfGateway(&'static str),
}

impl Place {
    pub const fn part(of: Collection, path: &'static str, field: &'static str) -> Self {
        Self::Part { of, path, field }
    }

    pub async fn find(self, target: &Target<'_>) -> LookupResult {
        let id = target.resource.id();
        match self {
            Self::Entity(kind) => target.find(kind, target.uuid()?).await,
            Self::AdminEntity(kind) => target.find_as_administrator(kind, target.uuid()?).await,
            Self::User => user::find(target).await,
            Self::Object(collection) => object(target, collection).await,
            Self::GatewayObject(path, listed_at) => gateway_object(target, path, listed_at).await,
            Self::Part { of, path, field } => {
                let uuid = target.uuid()?;
                let part = target.api.part((of, id), path, field).await;
                target.confirm(part, of.listing(), uuid).await
            }
            Self::OfGateway(path) => in_gateway_list(target, path).await,
        }
    }
}

async fn object(target: &Target<'_>, collection: Collection) -> LookupResult {
    let (api, uuid) = (target.api, target.uuid()?);
    let wanted = target.inventory.count(collection);
    if wanted > FEW
        && collection.is_listed_whole()
        && let Some(listed) = api.list_within(collection.listing(), wanted).await
        && let Some(object) = listed.get(uuid)
    {
        return Ok(Some(object.clone()));
    }
    let fetched = api.object(collection.path, target.resource.id()).await;
    target.confirm(fetched, collection.listing(), uuid).await
}

async fn gateway_object(target: &Target<'_>, path: &str, listed_at: &'static str) -> LookupResult {
    match target.api.object(path, target.resource.id()).await {
        Err(failure) if is_forbidden(&failure) => match in_gateway_list(target, listed_at).await? {
            Some(_) => Err(failure),
            None => Ok(None),
        },
        fetched => fetched.map(Some),
    }
}

/// It is gone if its gateway's list lacks it, or if the gateway is gone.
async fn in_gateway_list(target: &Target<'_>, path: &'static str) -> LookupResult {
    let (gateway, wanted) = (target.state["edge_gateway_id"].text(), target.uuid()?);
    let gateway_uuid =
        uuid(gateway).ok_or_else(|| Failure::new("its `edge_gateway_id` holds no UUID"))?;
    let listed = target.api.list(Listing::of_gateway(gateway, path)).await;
    let listed = target
        .confirm(listed, GATEWAYS.listing(), gateway_uuid)
        .await?;
    Ok(listed.and_then(|records| records.get(wanted).cloned()))
}
