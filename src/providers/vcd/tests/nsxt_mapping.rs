//! Each object of the JSON API becomes what the provider stores for it.

use super::*;

/// The view of an object that is read at `collection`, under the URN of a `kind`.
async fn view_of_object(type_name: &str, (collection, kind): (&str, &str), fields: Value) -> Value {
    let (cloud, id) = (Cloud::with_vdc("").await, urn(kind, OTHER));
    let object = fields.with([("id", id.as_str().into()), ("name", "it".into())]);
    cloud
        .serve_json(&format!("{collection}/{id}"), object)
        .await;
    cloud.view(resource(type_name, &id, Value::Null)).await
}

async fn view_of_element(type_name: &str, list: &str, fields: Value) -> Value {
    let cloud = Cloud::with_vdc("").await;
    let element = fields.with([("id", uuid(OTHER).into()), ("name", "it".into())]);
    cloud.list_json(&below_gateway(list), &[element]).await;
    cloud.view(on_gateway(type_name, &uuid(OTHER))).await
}

async fn view_of_part(
    type_name: &str,
    (collection, kind): (&str, &str),
    path: &str,
    part: Value,
) -> Value {
    let (cloud, id) = (Cloud::with_vdc("").await, urn(kind, OTHER));
    cloud
        .serve_json(&format!("{collection}/{id}/{path}"), part)
        .await;
    cloud.view(resource(type_name, &id, Value::Null)).await
}

#[track_caller]
fn assert_has(view: &Value, expected: Value) {
    for (name, value) in expected.entries() {
        assert_eq!(view.get(name), Some(value), "{name} in {view}");
    }
}

const GATEWAYS: (&str, &str) = ("edgeGateways", "gateway");
const GROUPS: (&str, &str) = ("firewallGroups", "firewallGroup");
const NETWORKS: (&str, &str) = ("orgVdcNetworks", "network");
const VDC_GROUPS: (&str, &str) = ("vdcGroups", "vdcGroup");

#[tokio::test]
async fn a_gateway_whose_tier_0_uplink_is_not_the_first() {
    let gateway = value!({
        "ownerRef": {"id": "owner"}, "edgeClusterConfig": {"primaryEdgeCluster": {"backingId": "cluster"}},
        "edgeGatewayUplinks": [
            {"uplinkId": "segment", "backingType": "IMPORTED_T_LOGICAL_SWITCH",
             "subnets": {"values": [{"gateway": "10.0.0.1", "prefixLength": 24, "primaryIp": "10.0.0.2", "totalIpCount": 1}]}},
            {"uplinkId": "internet", "backingType": "NSXT_TIER0", "dedicated": true, "subnets": {"values": [
                {"gateway": "198.51.100.1", "prefixLength": 24, "totalIpCount": 0, "ipRanges": {"values": []}},
                {"gateway": "192.0.2.1", "prefixLength": 24, "primaryIp": "192.0.2.4", "totalIpCount": 2,
                 "ipRanges": {"values": [{"startAddress": "192.0.2.4", "endAddress": "192.0.2.5"}]}}]}}],
    });
    assert_has(
        &view_of_object("vcd_nsxt_edgegateway", GATEWAYS, gateway).await,
        value!({
            "name": "it", "owner_id": "owner", "edge_cluster_id": "cluster", "external_network_id": "internet",
            "dedicate_external_network": true, "total_allocated_ip_count": 2,
            "subnet": [{"gateway": "192.0.2.1", "prefix_length": 24, "primary_ip": "192.0.2.4",
                        "allocated_ips": [{"start_address": "192.0.2.4", "end_address": "192.0.2.5"}]}],
            "external_network": [{"external_network_id": "segment", "gateway": "10.0.0.1", "prefix_length": 24,
                                  "primary_ip": "10.0.0.2", "allocated_ip_count": 1}],
        }),
    );
}

#[tokio::test]
async fn a_gateway_that_uses_ip_spaces_has_no_subnet_to_audit() {
    let gateway = value!({"edgeGatewayUplinks": [{"uplinkId": "internet", "usingIpSpace": true}]});
    let view = view_of_object("vcd_nsxt_edgegateway", GATEWAYS, gateway).await;
    assert_has(&view, value!({"external_network_id": "internet"}));
    assert_eq!(view.get("subnet"), None);
}

#[tokio::test]
async fn an_ip_set_and_a_security_group() {
    let ip_set = |fields| view_of_object("vcd_nsxt_ip_set", GROUPS, fields);
    assert_has(
        &ip_set(value!({"ipAddresses": ["192.0.2.0/24"]})).await,
        value!({"ip_addresses": ["192.0.2.0/24"]}),
    );
    assert_has(
        &ip_set(Value::Null).await,
        value!({"ip_addresses": [], "description": null}),
    );
    let group = value!({"members": [{"id": "network", "name": "web"}]});
    assert_has(
        &view_of_object("vcd_nsxt_security_group", GROUPS, group).await,
        value!({"member_org_network_ids": ["network"]}),
    );
}

#[tokio::test]
async fn a_port_profile_in_which_any_is_no_port() {
    let profile = value!({"scope": "TENANT", "applicationPorts": [
        {"protocol": "TCP", "destinationPorts": ["80", "90-99"]}, {"protocol": "ICMPv4", "destinationPorts": ["Any"]}]});
    let place = ("applicationPortProfiles", "applicationPortProfile");
    assert_has(
        &view_of_object("vcd_nsxt_app_port_profile", place, profile).await,
        value!({
            "scope": "TENANT", "app_port": [{"protocol": "TCP", "port": ["80", "90-99"]}, {"protocol": "ICMPv4", "port": []}],
        }),
    );
}

#[tokio::test]
async fn both_firewalls_without_the_ids_of_their_rules() {
    let rule = value!({
        "id": "renewed", "name": "web", "action": "DROP", "actionValue": "REJECT", "direction": "IN", "enabled": true,
        "ipProtocol": "IPV4", "logging": false, "sourceFirewallGroups": [{"id": "offices"}], "destinationFirewallGroups": null,
        "applicationPortProfiles": [{"id": "https"}], "comments": "why", "sourceGroupsExcluded": true,
    });
    let stored = value!({
        "name": "web", "action": "REJECT", "direction": "IN", "enabled": true, "ip_protocol": "IPV4", "logging": false,
        "source_ids": ["offices"], "destination_ids": [], "app_port_profile_ids": ["https"],
    });
    let rules = value!({"userDefinedRules": [rule], "defaultRules": [{"name": "default_rule"}]});
    assert_eq!(
        view_of_part("vcd_nsxt_firewall", GATEWAYS, "firewall/rules", rules).await,
        value!({"rule": [stored]})
    );

    let (path, rules) = ("dfwPolicies/default/rules", value!({"values": [rule]}));
    let view = view_of_part("vcd_nsxt_distributed_firewall", VDC_GROUPS, path, rules).await;
    assert_has(&view["rule"].items()[0], stored);
    assert_has(
        &view["rule"].items()[0],
        value!({"comment": "why", "source_groups_excluded": true, "network_context_profile_ids": []}),
    );
}

#[tokio::test]
async fn an_action_that_an_old_api_cannot_spell_is_not_audited() {
    let rules = value!({"userDefinedRules": [{"action": "DROP"}, {"action": null}]});
    let view = view_of_part("vcd_nsxt_firewall", GATEWAYS, "firewall/rules", rules).await;
    let actions = view["rule"]
        .items()
        .iter()
        .map(|rule| rule.get("action").map(Value::text));
    assert_eq!(Vec::from_iter(actions), [Some("DROP"), None]);
}

#[tokio::test]
async fn a_nat_rule_whose_logging_an_orgs_user_cannot_see() {
    let rule = value!({
        "ruleType": null, "type": "REFLEXIVE", "enabled": true, "externalAddresses": "192.0.2.4", "internalAddresses": "10.0.0.4",
        "dnatExternalPort": "22", "applicationPortProfile": null, "logging": false, "priority": 3, "firewallMatch": "BYPASS",
    });
    let view = view_of_element("vcd_nsxt_nat_rule", "nat/rules", rule).await;
    assert_has(
        &view,
        value!({
            "rule_type": "REFLEXIVE", "enabled": true, "external_address": "192.0.2.4", "internal_address": "10.0.0.4",
            "dnat_external_port": "22", "app_port_profile_id": null, "priority": 3, "firewall_match": "BYPASS",
        }),
    );
    assert_eq!(view.get("logging"), None);
}

#[tokio::test]
async fn a_static_route() {
    let route = value!({"networkCidr": "10.9.0.0/16", "nextHops": [
        {"ipAddress": "10.0.0.2", "adminDistance": 1, "scope": {"id": "network", "name": "web", "scopeType": "NETWORK"}},
        {"ipAddress": "10.0.0.3", "adminDistance": 5, "scope": null}]});
    assert_has(
        &view_of_element(
            "vcd_nsxt_edgegateway_static_route",
            "routing/staticRoutes",
            route,
        )
        .await,
        value!({
            "network_cidr": "10.9.0.0/16",
            "next_hop": [{"ip_address": "10.0.0.2", "admin_distance": 1, "scope": [{"id": "network", "type": "NETWORK"}]},
                         {"ip_address": "10.0.0.3", "admin_distance": 5, "scope": []}],
        }),
    );
}

#[tokio::test]
async fn a_tunnel_with_its_key_and_its_security_profile() {
    for (security, key, audited_key) in [
        ("CUSTOM", "sesame", Some("sesame")),
        ("DEFAULT", "******", None),
    ] {
        let (cloud, at) = (Cloud::with_vdc("").await, below_gateway("ipsec/tunnels"));
        cloud
            .list_json(
                &at,
                &[value!({"id": uuid(OTHER), "securityType": security})],
            )
            .await;
        let tunnel = value!({
            "name": "it", "preSharedKey": key, "localEndpoint": {"localAddress": "192.0.2.4", "localNetworks": ["10.0.0.0/24"]},
            "remoteEndpoint": {"remoteId": "peer", "remoteAddress": "198.51.100.4", "remoteNetworks": null},
        });
        cloud
            .serve_json(&format!("{at}/{}", uuid(OTHER)), tunnel)
            .await;
        let properties = value!({
            "securityType": "CUSTOM", "dpdConfiguration": {"probeInterval": 30},
            "ikeConfiguration": {"ikeVersion": "IKE_V2", "dhGroups": ["GROUP19"], "saLifeTime": 60},
            "tunnelConfiguration": {"dhGroups": ["GROUP14"], "saLifeTime": 90},
        });
        cloud
            .serve_json(
                &format!("{at}/{}/connectionProperties", uuid(OTHER)),
                properties,
            )
            .await;

        let view = cloud
            .view(on_gateway("vcd_nsxt_ipsec_vpn_tunnel", &uuid(OTHER)))
            .await;
        assert_eq!(view.get("pre_shared_key").map(Value::text), audited_key);
        assert_has(
            &view,
            value!({
                "local_ip_address": "192.0.2.4", "local_networks": ["10.0.0.0/24"], "remote_id": "peer",
                "remote_ip_address": "198.51.100.4", "remote_networks": [],
            }),
        );
        let profiles = view["security_profile_customization"].items();
        assert_eq!(profiles.len(), usize::from(security == "CUSTOM"));
        assert_eq!(cloud.json_reads().await.len(), 2 + profiles.len());
        for profile in profiles {
            assert_has(
                profile,
                value!({
                    "dpd_probe_internal": 30, "ike_version": "IKE_V2", "ike_dh_groups": ["GROUP19"], "ike_sa_lifetime": 60,
                    "tunnel_dh_groups": ["GROUP14"], "tunnel_sa_lifetime": 90, "tunnel_digest_algorithms": [],
                }),
            );
        }
    }
}

#[tokio::test]
async fn an_imported_network_on_a_segment_or_a_port_group() {
    for (backing, attribute) in [
        ("IMPORTED_T_LOGICAL_SWITCH", "nsxt_logical_switch_id"),
        ("DV_PORTGROUP", "dvpg_id"),
    ] {
        let network = value!({
            "backingNetworkType": backing, "backingNetworkId": "backing", "ownerRef": {"id": "owner"},
            "subnets": {"values": [{"gateway": "10.0.0.1", "prefixLength": 22, "ipRanges": {"values": null}}]},
        });
        assert_has(
            &view_of_object("vcd_nsxt_network_imported", NETWORKS, network).await,
            value!({
                attribute: "backing", "owner_id": "owner", "gateway": "10.0.0.1", "prefix_length": 22, "static_ip_pool": [],
            }),
        );
    }
}

#[tokio::test]
async fn a_dhcp_service_that_is_off_has_no_pool() {
    let pool = value!([{"start_address": "10.0.0.10", "end_address": "10.0.0.20"}]);
    for (enabled, pool) in [(true, pool), (false, value!([]))] {
        let service = value!({
            "enabled": enabled, "mode": "NETWORK", "leaseTime": 60, "ipAddress": "10.0.0.2", "dnsServers": ["10.0.0.53"],
            "dhcpPools": [{"enabled": true, "ipRange": {"startAddress": "10.0.0.10", "endAddress": "10.0.0.20"}}],
        });
        assert_eq!(
            view_of_part("vcd_nsxt_network_dhcp", NETWORKS, "dhcp", service).await,
            value!({
                "mode": "NETWORK", "lease_time": 60, "listener_ip_address": "10.0.0.2", "dns_servers": ["10.0.0.53"], "pool": pool,
            })
        );
    }
}

#[tokio::test]
async fn a_pool_without_the_health_of_its_members() {
    let pool = value!({
        "algorithm": "ROUND_ROBIN", "defaultPort": 8443, "commonNameCheckEnabled": true, "caCertificateRefs": [{"id": "ca"}],
        "members": [{"ipAddress": "10.0.0.4", "port": 80, "ratio": 2, "enabled": true, "healthStatus": "DOWN"}],
        "healthMonitors": [{"type": "TCP", "name": "System-TCP"}], "persistenceProfile": {"type": "HTTP_COOKIE", "value": "id"},
    });
    assert_has(
        &view_of_object(
            "vcd_nsxt_alb_pool",
            ("loadBalancer/pools", "loadBalancerPool"),
            pool,
        )
        .await,
        value!({
            "algorithm": "ROUND_ROBIN", "default_port": 8443, "cn_check_enabled": true, "ca_certificate_ids": ["ca"],
            "member": [{"ip_address": "10.0.0.4", "port": 80, "ratio": 2, "enabled": true}],
            "health_monitor": [{"type": "TCP"}], "persistence_profile": [{"type": "HTTP_COOKIE", "value": "id"}],
        }),
    );
}

#[tokio::test]
async fn a_virtual_service_on_which_one_port_has_no_end() {
    let port = |end: u64| value!({"portStart": 443, "portEnd": end, "sslEnabled": true, "tcpUdpProfile": {"type": "TCP_PROXY"}});
    let stored = |end: u64| value!({"start_port": 443, "end_port": end, "ssl_enabled": true, "type": "TCP_PROXY"});
    let service = value!({
        "loadBalancerPoolRef": {"id": "pool"}, "applicationProfile": {"type": "HTTPS"}, "certificateRef": {"id": "ca"},
        "virtualIpAddress": "192.0.2.4", "servicePorts": [port(443), port(450)],
    });
    let place = ("loadBalancer/virtualServices", "loadBalancerVirtualService");
    assert_has(
        &view_of_object("vcd_nsxt_alb_virtual_service", place, service).await,
        value!({
            "pool_id": "pool", "application_profile_type": "HTTPS", "ca_certificate_id": "ca", "virtual_ip_address": "192.0.2.4",
            "service_port": [stored(0), stored(450)],
        }),
    );
}

#[tokio::test]
async fn a_vdc_group_with_its_default_policy() {
    let (cloud, id) = (Cloud::with_vdc("").await, urn("vdcGroup", OTHER));
    let group = value!({"id": id, "name": "it", "dfwEnabled": true, "participatingOrgVdcs": [{"vdcRef": {"id": "vdc"}}]});
    cloud.serve_json(&format!("vdcGroups/{id}"), group).await;
    let policies = value!({"enabled": true, "defaultPolicy": {"enabled": true}});
    cloud
        .serve_json(&format!("vdcGroups/{id}/dfwPolicies"), policies)
        .await;
    assert_has(
        &cloud
            .view(resource("vcd_vdc_group", &id, Value::Null))
            .await,
        value!({
            "dfw_enabled": true, "default_policy_status": true, "participating_vdc_ids": ["vdc"],
        }),
    );
}
