//! Where a resource's names lead today. A name leads nowhere only if the lookup could have seen its object.

use super::kind::{self, Kind};
use super::target::Target;
use super::xml::{bearing, uuid_of};
use crate::http::Failure;
use crate::model::Value;

type Done = Result<(), Failure>;

impl Target<'_> {
    /// `org` and `vdc`. `actual` is the VDC that the object is in.
    pub async fn follow_scope(&self, actual: Option<&str>) -> Done {
        let (scope, is_system) = (&self.scope, self.api.session.is_system());
        if scope.org.is_empty() {
            return Ok(());
        }
        // A tenant sees no org but the one that it logged in to by name.
        if is_system
            && let Some(orgs) = self.optional(
                "the names of orgs",
                self.api.list(kind::ORG.listing()).await,
            )?
        {
            let found = orgs.bearing_any_case(&scope.org);
            let name = Some(self.state["org"].text())
                .filter(|name| !name.is_empty())
                .unwrap_or(&scope.org);
            self.lookup(("org", name), kind::ORG, &found, None);
            if found.is_empty() {
                return Ok(());
            }
        }
        if scope.vdc.is_empty() {
            return Ok(());
        }
        match self.optional("names within a VDC", self.inventory.vdc(scope).await)? {
            Some(Some(vdc)) => self.lookup(("vdc", &scope.vdc), kind::VDC, &[&vdc.uuid], actual),
            Some(None) => {
                let listed = self.api.list(kind::VDC.listing()).await?;
                if is_system
                    || actual
                        .and_then(|uuid| listed.get(uuid))
                        .is_some_and(|vdc| scope.has(vdc))
                {
                    self.lookup(("vdc", &scope.vdc), kind::VDC, &[], actual);
                }
            }
            None => {}
        }
        Ok(())
    }

    /// A vApp, disk or storage profile, which only the resource's own VDC can hold.
    pub async fn follow_in_vdc(
        &self,
        (attribute, name): (&str, &str),
        kind: Kind,
        attached: Option<&str>,
    ) -> Done {
        if !name.is_empty()
            && let Some(vdc) = self.vdc().await?
        {
            self.lookup((attribute, name), kind, &vdc.bearing(kind, name), attached);
        }
        Ok(())
    }

    pub async fn follow_profile(&self) -> Done {
        self.follow_in_vdc(
            ("storage_profile", self.state["storage_profile"].text()),
            kind::PROFILE,
            None,
        )
        .await
    }

    /// `parent` refers to the org network that the resource is attached to.
    pub async fn follow_org_network(
        &self,
        (attribute, name): (&str, &str),
        parent: &Value,
    ) -> Done {
        let Some(vdc) = self.vdc().await?.filter(|_| !name.is_empty()) else {
            return Ok(());
        };
        let (found, attached) = (vdc.bearing(kind::NETWORK, name), uuid_of(parent));
        if found.is_empty() {
            // It may be shared by another VDC, or belong to a VDC group.
            let listed = self.optional(
                "the names of networks",
                self.api.list(kind::NETWORK.listing()).await,
            )?;
            let is_shared =
                |network: &Value| network["isShared"].is_true() || network["vdc"].is_empty();
            if parent["name"].text() == name
                || listed.is_none_or(|it| !it.bearing_where(name, is_shared).is_empty())
            {
                return Ok(());
            }
        }
        self.lookup((attribute, name), kind::NETWORK, &found, attached);
        Ok(())
    }

    /// An object with a unique name, which `reference` in the resource's own document points to.
    pub async fn follow_reference(&self, attribute: &str, kind: Kind, reference: &Value) -> Done {
        let (name, Some(attached)) = (self.state[attribute].text(), uuid_of(reference)) else {
            return Ok(());
        };
        if reference["name"].text() == name {
            self.lookup((attribute, name), kind, &[attached], Some(attached));
        } else if !name.is_empty()
            && let Ok(listed) = self.api.list(kind.listing()).await
            && let Some(own) = listed.get(attached)
        {
            // The view already shows the other name, so a failed listing hides nothing.
            let found = listed.bearing_where(name, |record| record["vdc"] == own["vdc"]);
            self.lookup((attribute, name), kind, &found, Some(attached));
        }
        Ok(())
    }

    /// `catalog_name`, and what the resource names in that catalog.
    pub async fn follow_catalog(&self) -> Done {
        self.optional("the names in catalogs", self.walk_catalog().await)
            .map(drop)
    }

    async fn walk_catalog(&self) -> Done {
        let named = |attribute| {
            Some((attribute, self.state[attribute].text())).filter(|(_, name)| !name.is_empty())
        };
        let Some(catalog @ (_, name)) = named("catalog_name") else {
            return Ok(());
        };
        let listed = self.api.list(kind::CATALOG.listing()).await?;
        let [uuid] = listed.bearing_where(name, |record| self.scope.has(record))[..] else {
            // It may be another org's, and shared with Terraform's user but not with this one.
            let is_own = self
                .inventory
                .managed(&self.scope.whole_org(), kind::CATALOG, &[name])
                .is_some();
            if listed.bearing(name).is_empty() && (is_own || self.api.session.is_system()) {
                self.lookup(catalog, kind::CATALOG, &[], None);
            }
            return Ok(());
        };
        self.lookup(catalog, kind::CATALOG, &[uuid], None);
        let items = self.inventory.catalog_items(uuid).await?;
        for item in ["template_name", "boot_image"]
            .into_iter()
            .filter_map(named)
        {
            self.lookup(item, kind::ITEM, &items.bearing(item.1), None);
        }
        if let Some(vm) = named("vm_name_in_template")
            && let [item] = items.bearing(self.state["template_name"].text())[..]
            && let Some(template) = uuid_of(&self.api.entity(kind::ITEM, item).await?["Entity"])
        {
            let template = self.api.entity(kind::TEMPLATE, template).await?;
            self.lookup(
                vm,
                kind::VM,
                &bearing(&template["Children"]["Vm"], vm.1),
                None,
            );
        }
        Ok(())
    }
}
