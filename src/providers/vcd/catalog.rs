//! Catalogs, and the templates and media in them.

use super::target::{Mapped, Target};
use super::xml::{first, uuid_of};
use super::{kind, vapp};
use crate::model::Value;
use crate::providers::view::View;

pub async fn view(target: &Target<'_>, catalog: &Value) -> Mapped {
    target.follow_scope(None).await?;
    let profile = catalog
        .get("CatalogStorageProfiles")
        .map(|profiles| uuid_of(first(&profiles["VdcStorageProfile"])));
    let view = vapp::described(catalog)
        .set_some(
            "storage_profile_id",
            profile.map(|uuid| uuid.map(|uuid| kind::PROFILE.id(uuid))),
        )
        .rename(
            "publish_enabled",
            "PublishExternalCatalogParams.IsPublishedExternally",
        )
        .rename(
            "cache_enabled",
            "PublishExternalCatalogParams.IsCacheEnabled",
        )
        .rename(
            "preserve_identity_information",
            "PublishExternalCatalogParams.PreserveIdentityInfoFlag",
        );
    target.with_maps(view.finish(), kind::CATALOG).await
}

pub async fn template(target: &Target<'_>, template: &Value) -> Mapped {
    let lease = template.get("LeaseSettingsSection").map(|section| {
        View::of(section)
            .rename("storage_lease_in_sec", "StorageLeaseInSeconds")
            .block()
    });
    let view = vapp::described(template).set_some("lease", lease);
    target.with_maps(view.finish(), kind::TEMPLATE).await
}

pub async fn media(target: &Target<'_>, media: &Value) -> Mapped {
    target
        .with_maps(vapp::described(media).finish(), kind::MEDIA)
        .await
}
