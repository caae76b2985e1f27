//! Users, a vApp network's services, a direct network, and what a catalog holds.

use super::*;
use crate::model::Live;
use crate::providers::testing::unreadable;

fn user(number: u64) -> String {
    format!(
        r#"<User {}><FullName>Pipeline</FullName><IsEnabled>true</IsEnabled><IM>ops</IM><StoredVmQuota>3</StoredVmQuota>
          <DeployedVmQuota>0</DeployedVmQuota><ProviderType>INTEGRATED</ProviderType><Role name="vApp Author"/></User>"#,
        named("deploy", number)
    )
}

fn stored_user() -> Resource {
    resource(
        "vcd_org_user",
        &urn("user", OTHER),
        value!({"name": "deploy"}),
    )
}

#[tokio::test]
async fn a_user() {
    let cloud = Cloud::with_vdc("").await;
    cloud.entity("admin/user/", OTHER, &user(OTHER)).await;
    assert_eq!(
        cloud.view(stored_user()).await,
        value!({
            "name": "deploy", "description": "", "full_name": "Pipeline", "email_address": "", "telephone": "",
            "instant_messaging": "ops", "enabled": true, "is_locked": false, "is_external": false, "is_group_role": false,
            "stored_vm_quota": 3, "deployed_vm_quota": 0, "provider_type": "INTEGRATED", "role": "vApp Author",
        })
    );
}

#[tokio::test]
async fn a_refused_user_is_gone_only_if_its_org_lists_neither_it_nor_a_namesake() {
    let observe = async |users: String| {
        let cloud = Cloud::with_vdc("").await;
        cloud.list("organization", &[named("Acme", 10)]).await;
        cloud
            .entity(
                "admin/org/",
                10,
                &format!("<AdminOrg {}>{users}</AdminOrg>", named("Acme", 10)),
            )
            .await;
        cloud.entity("admin/user/", 11, &user(11)).await;
        cloud.observe(&[stored_user()]).await.remove(0)
    };
    let listing = |name, number| format!("<Users><UserReference {}/></Users>", named(name, number));
    assert_eq!(observe(listing("other", 12)).await.live, Live::Missing);
    assert_eq!(
        found(&observe(listing("deploy", 11)).await)["id"].text(),
        urn("user", 11)
    );
    assert!(unreadable(&observe(listing("deploy", OTHER)).await).contains("403"));
    assert!(unreadable(&observe(String::new()).await).contains("lacks `Users`"));
}

async fn with_services(services: &str) -> Cloud {
    Cloud::with_vapp(&format!(
        r#"<NetworkConfigSection><NetworkConfig networkName="inside"><Link {}/>
          <Configuration><Features>{services}</Features></Configuration></NetworkConfig></NetworkConfigSection>
        <Children><Vm {}><VAppScopedLocalId>local</VAppScopedLocalId></Vm></Children>"#,
        named("", OTHER),
        named("web", VM)
    ))
    .await
}

fn rules(type_name: &str, network: u64) -> Resource {
    resource(
        type_name,
        &urn("network", network),
        value!({"vapp_id": urn("vapp", VAPP)}),
    )
}

#[tokio::test]
async fn a_vapps_firewall_with_both_protocols_of_a_rule() {
    let cloud = with_services(
        "<FirewallService><IsEnabled>true</IsEnabled><DefaultAction>drop</DefaultAction><FirewallRule>
          <IsEnabled>true</IsEnabled><Description>dns</Description><Policy>allow</Policy>
          <Protocols><Tcp>true</Tcp><Udp>true</Udp></Protocols><SourceIp>Any</SourceIp><SourcePortRange>Any</SourcePortRange>
          <DestinationPortRange>53</DestinationPortRange>
          <DestinationVm><VAppScopedVmId>local</VAppScopedVmId><VmNicId>1</VmNicId><IpType>NAT</IpType></DestinationVm>
        </FirewallRule></FirewallService>",
    )
    .await;
    assert_eq!(
        cloud.view(rules("vcd_vapp_firewall_rules", OTHER)).await,
        value!({
            "enabled": true, "default_action": "drop", "rule": [{
                "name": "dns", "enabled": true, "enable_logging": false, "policy": "allow", "protocol": "tcp&udp",
                "source_ip": "any", "source_port": "any", "source_vm_id": null, "source_vm_ip_type": "", "source_vm_nic_id": null,
                "destination_ip": "", "destination_port": "53", "destination_vm_id": urn("vm", VM),
                "destination_vm_ip_type": "NAT", "destination_vm_nic_id": 1}],
        })
    );
}

#[tokio::test]
async fn a_vapps_nat_of_either_type() {
    let forwarding = "<VmRule><ExternalPort>2222</ExternalPort><VAppScopedVmId>local</VAppScopedVmId><VmNicId>0</VmNicId>
        <InternalPort>22</InternalPort><Protocol>TCP</Protocol></VmRule>";
    let translation = "<OneToOneVmRule><MappingMode>automatic</MappingMode><ExternalIpAddress>192.0.2.4</ExternalIpAddress>
        <VAppScopedVmId>local</VAppScopedVmId><VmNicId>0</VmNicId></OneToOneVmRule>";
    for (nat_type, rule, expected) in [
        (
            "portForwarding",
            forwarding,
            value!({"enable_ip_masquerade": true, "rule": [
            {"vm_id": urn("vm", VM), "vm_nic_id": 0, "external_port": 2222, "forward_to_port": 22, "protocol": "TCP"}]}),
        ),
        (
            "ipTranslation",
            translation,
            value!({"rule": [{"vm_id": urn("vm", VM), "vm_nic_id": 0, "mapping_mode": "automatic"}]}),
        ),
    ] {
        let cloud = with_services(&format!(
            "<NatService><IsEnabled>true</IsEnabled><NatType>{nat_type}</NatType><Policy>allowTraffic</Policy>
              <NatRule><Id>65537</Id>{rule}</NatRule></NatService>"
        ))
        .await;
        let expected = expected.with([("enabled", true.into()), ("nat_type", nat_type.into())]);
        assert_eq!(
            cloud.view(rules("vcd_vapp_nat_rules", OTHER)).await,
            expected
        );
    }
}

#[tokio::test]
async fn a_vapps_rules_are_gone_only_with_a_network_that_is_not_listed() {
    let cloud = with_services("").await;
    cloud.list("vAppNetwork", &[named("inside", 10)]).await;
    let observations = cloud
        .observe(&[10, 11].map(|it| rules("vcd_vapp_nat_rules", it)))
        .await;
    assert_eq!(
        found(&observations[0]),
        &value!({"enabled": false, "rule": []})
    );
    assert_eq!(observations[1].live, Live::Missing);
}

#[tokio::test]
async fn a_template_a_medium_and_a_direct_network() {
    let lease = "<LeaseSettingsSection><StorageLeaseInSeconds>60</StorageLeaseInSeconds></LeaseSettingsSection>";
    for (type_name, path, root, contents, expected) in [
        (
            "vcd_catalog_vapp_template",
            "vAppTemplate/vappTemplate-",
            "VAppTemplate",
            lease,
            value!({"lease": [{"storage_lease_in_sec": 60}]}),
        ),
        ("vcd_catalog_media", "media/", "Media", "", Value::Null),
        (
            "vcd_network_direct",
            "network/",
            "OrgVdcNetwork",
            "<IsShared>true</IsShared>",
            value!({"shared": true}),
        ),
    ] {
        let cloud = Cloud::with_vdc("").await;
        let document = format!(
            "<{root} {}><Description>why</Description>{contents}</{root}>",
            named("it", OTHER)
        );
        cloud.entity(path, OTHER, &document).await;
        let expected = expected.with([("name", "it".into()), ("description", "why".into())]);
        assert_eq!(
            cloud
                .view(resource(type_name, &uuid(OTHER), Value::Null))
                .await,
            expected
        );
    }
}
