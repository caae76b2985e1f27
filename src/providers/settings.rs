//! A provider's settings, found as the provider finds them: its argument, else its variables in order.

use std::str::FromStr;

use secrecy::SecretString;

use super::Environment;
use crate::http::{Endpoint, Failure};
use crate::model::{ProviderBlock, Value};

#[derive(Clone, Copy)]
pub struct Setting {
    pub argument: &'static str,
    pub variables: &'static [&'static str],
}

impl Setting {
    pub const fn new(argument: &'static str, variables: &'static [&'static str]) -> Self {
        Self {
            argument,
            variables,
        }
    }
}

pub struct Settings<'a> {
    pub provider: &'a str,
    pub block: &'a ProviderBlock,
    pub environment: &'a Environment,
}

impl<'a> Settings<'a> {
    /// `None` where it is not set. Where that cannot be told it fails, since a guess could mean another account.
    pub fn text(&self, setting: &Setting) -> Result<Option<&'a str>, Failure> {
        let (provider, argument) = (self.provider, setting.argument);
        if self.block.lost {
            return Err(Failure::new(format!(
                "the aliased block of provider {provider} was not found, so its account is unknown; \
                 pass --config-dir or --plan"
            )));
        }
        match self.block.arguments.get(argument) {
            Some(value) if value.has_unknown() => {
                Err(self.fault(setting, "cannot be evaluated; pass --var or --plan"))
            }
            Some(Value::List(_) | Value::Map(_)) => {
                Err(self.fault(setting, "is not a single value"))
            }
            None if self
                .block
                .unparsed
                .iter()
                .any(|text| mentions(text, argument)) =>
            {
                Err(self.fault(
                    setting,
                    "may be set in a file that does not parse; fix that file",
                ))
            }
            _ => Ok(self.candidates(setting).next()),
        }
    }

    pub fn required(&self, setting: &Setting) -> Result<&'a str, Failure> {
        self.text(setting)?.ok_or_else(|| self.missing(&[*setting]))
    }

    pub fn secret(&self, setting: &Setting) -> Result<Option<SecretString>, Failure> {
        Ok(self.text(setting)?.map(SecretString::from))
    }

    pub fn required_secret(&self, setting: &Setting) -> Result<SecretString, Failure> {
        self.required(setting).map(SecretString::from)
    }

    pub fn flag(&self, setting: &Setting) -> Result<Option<bool>, Failure> {
        self.parsed(setting, "true or false", |text| {
            match text.to_ascii_lowercase().as_str() {
                "true" | "t" | "1" => Some(true),
                "false" | "f" | "0" => Some(false),
                _ => None,
            }
        })
    }

    pub fn number<T: FromStr>(&self, setting: &Setting) -> Result<Option<T>, Failure> {
        self.parsed(setting, "a number", |text| text.parse().ok())
    }

    pub fn endpoint(&self, setting: &Setting, default: Option<&str>) -> Result<Endpoint, Failure> {
        let given = self.parsed(setting, "an http or https URL", Endpoint::parse)?;
        given
            .or_else(|| Endpoint::parse(default?))
            .ok_or_else(|| self.missing(&[*setting]))
    }

    /// For when one of `alternatives` is needed, and none is set.
    pub fn missing(&self, alternatives: &[Setting]) -> Failure {
        let variables: Vec<_> = alternatives
            .iter()
            .flat_map(|setting| setting.variables)
            .copied()
            .collect();
        let arguments: Vec<_> = alternatives
            .iter()
            .map(|setting| format!("`{}`", setting.argument))
            .collect();
        let (provider, arguments) = (self.provider, arguments.join(" or "));
        let variables = if variables.is_empty() {
            String::new()
        } else {
            format!("{}, or ", variables.join(" or "))
        };
        Failure::new(format!(
            "provider {provider} has no {arguments}; set {variables}the argument in its block"
        ))
    }

    /// Every value that the setting is given, the one that counts first.
    pub fn candidates(&self, setting: &Setting) -> impl Iterator<Item = &'a str> + use<'a> {
        let environment = self.environment;
        let variables = setting
            .variables
            .iter()
            .filter_map(|name| environment.get(*name))
            .map(String::as_str);
        let argument = self.block.arguments.get(setting.argument).map(Value::text);
        argument
            .into_iter()
            .chain(variables)
            .filter(|text| !text.trim().is_empty())
    }

    fn parsed<T>(
        &self,
        setting: &Setting,
        kind: &str,
        parse: fn(&str) -> Option<T>,
    ) -> Result<Option<T>, Failure> {
        let wrong = || {
            let places = [&["the argument"], setting.variables].concat().join(" or ");
            self.fault(setting, &format!("is not {kind}; correct {places}"))
        };
        self.text(setting)?
            .map(|text| parse(text.trim()).ok_or_else(wrong))
            .transpose()
    }

    /// Never quotes the value, which may be a secret.
    pub fn fault(&self, setting: &Setting, fault: &str) -> Failure {
        Failure::new(format!(
            "`{}` of provider {} {fault}",
            setting.argument, self.provider
        ))
    }
}

fn mentions(text: &str, name: &str) -> bool {
    text.split(|next: char| !next.is_alphanumeric() && next != '_')
        .any(|word| word == name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::providers::testing::{block, environment};
    use crate::value;

    const URL: Setting = Setting::new("url", &["FIRST", "SECOND"]);

    fn endpoint(block: &ProviderBlock, variables: &[(&str, &str)]) -> String {
        let settings = Settings {
            provider: "cloud",
            block,
            environment: &environment(variables),
        };
        settings
            .endpoint(&URL, Some("http://default"))
            .map_or_else(|failure| failure.to_string(), |url| url.to_string())
    }

    #[test]
    fn the_argument_precedes_the_variables_and_they_the_default() {
        let both = [("SECOND", "http://second"), ("FIRST", "http://first")];
        assert_eq!(
            endpoint(&block(value!({"url": "http://argument"})), &both),
            "http://argument"
        );
        assert_eq!(
            endpoint(&block(value!({"url": null})), &both),
            "http://first"
        );
        assert_eq!(
            endpoint(&block(value!({})), &[("FIRST", ""), both[0]]),
            "http://second"
        );
        assert_eq!(endpoint(&block(value!({})), &[]), "http://default");
    }

    #[test]
    fn what_cannot_be_told_never_falls_back() {
        let unparsed = |text: &str| ProviderBlock {
            unparsed: vec![text.into()],
            ..ProviderBlock::default()
        };
        for (block, expected) in [
            (
                block(Value::object([("url", Value::Unknown)])),
                "pass --var or --plan",
            ),
            (
                ProviderBlock {
                    lost: true,
                    ..ProviderBlock::default()
                },
                "pass --config-dir or --plan",
            ),
            (unparsed("provider \"cloud\" { url= "), "fix that file"),
            (
                block(value!({"url": ["http://list"]})),
                "is not a single value",
            ),
            (
                block(value!({"url": "user:word@host"})),
                "URL; correct the argument or FIRST or SECOND",
            ),
            (unparsed("other_url = "), "http://first"),
        ] {
            let found = endpoint(&block, &[("FIRST", "http://first")]);
            assert!(found.ends_with(expected), "{found}");
        }
    }
}
