//! Choosing functions by name on the command line.

use regex_lite::Regex;
use std::fmt;
use std::str::FromStr;

/// Names separated by commas, in which `*` stands for any text. A name may leave out the structures
/// around the function.
#[derive(Clone, Debug)]
pub struct NamePattern {
    text: String,
    regex: Regex,
}

impl NamePattern {
    pub fn matches(&self, name: &str) -> bool {
        self.regex.is_match(name)
    }
}

impl FromStr for NamePattern {
    type Err = regex_lite::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let translate = |name: &str| {
            name.trim().split('*').map(regex_lite::escape).collect::<Vec<_>>().join(".*")
        };
        let names: Vec<_> = text.split(',').map(translate).collect();
        let regex = Regex::new(&format!(r"^(?:.*\.)?(?:{})$", names.join("|")))?;
        Ok(NamePattern { text: text.into(), regex })
    }
}

impl fmt::Display for NamePattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
