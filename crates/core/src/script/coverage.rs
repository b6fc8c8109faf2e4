//! Whether one run of a program is no narrower than another. In doubt it is narrower.

use super::{
    invocation::{CommandKind, Flag, Invocation, joined, name_words},
    tools::{self, Delivery, FlagEffect},
};

impl Invocation {
    /// Makes it comparable. `resolve` gives a path its one spelling, which is `.` for the project.
    pub fn locate(&mut self, resolve: &impl Fn(&str) -> String) {
        self.home = resolve(self.directory.as_deref().unwrap_or("."));
        if self.is_check() {
            let paths =
                self.operands.iter().map(|path| resolve(&joined(self.directory.as_deref(), path)));
            self.paths = paths.collect();
            if self.paths.is_empty() {
                self.paths.push(self.home.clone());
            }
        }
    }

    /// Where it runs, once it is located.
    pub fn home(&self) -> &str {
        &self.home
    }

    /// Whether its success shows that `other` would succeed too. Both must be located.
    pub fn covers(&self, other: &Self) -> bool {
        if !self.runs_all_of(other) {
            return false;
        }
        // A shell may have stayed where an earlier script left it.
        let may_share_home = self.home == other.home
            || self.shares_package(other)
            || (self.directory.is_none()
                && other.directory.is_some()
                && lies_in(&other.home, &self.home));
        match other.kind {
            CommandKind::Check(_) => {
                let covers_operands = may_share_home && self.covers_operands(other);
                self.is_check()
                    && self.covers_flags(other)
                    && (covers_operands || self.covers_paths(other))
            }
            CommandKind::Delivery(what) => {
                let has_same_goal = match what {
                    Delivery::Commit | Delivery::PullRequest => true,
                    Delivery::Push => self.pushes_all_of(other),
                    Delivery::Release => {
                        other.operands.is_empty() || self.operands == other.operands
                    }
                };
                self.kind == other.kind
                    && has_same_goal
                    && (may_share_home
                        || lies_in(&self.home, &other.home)
                        || lies_in(&other.home, &self.home))
            }
            _ => {
                may_share_home
                    && self.operands == other.operands
                    && self.telling_flags().eq(other.telling_flags())
            }
        }
    }

    /// Whether it is the same tool or task as `other`, or one that includes it.
    pub fn runs_all_of(&self, other: &Self) -> bool {
        let runs =
            |name: &String| self.names.iter().any(|own| own == name || tools::includes(own, name));
        !other.names.is_empty() && other.names.iter().all(runs)
    }

    /// Whether it chooses some tests or files, and `other` none or more.
    pub fn chooses_less_than(&self, other: &Self) -> bool {
        let selects = |run: &Self| run.has(FlagEffect::SelectsTests);
        let is_whole = |operand: &String| matches!(&**operand, "." | "./" | "./...");
        let names_part = !self.operands.iter().all(is_whole);
        (selects(self) && !selects(other)) || (names_part && other.operands.iter().all(is_whole))
    }

    /// Whether it is a task or script such as `make test`, with nothing that narrows it.
    pub fn is_general(&self) -> bool {
        let says_more = |word: &String| {
            tools::name_word(word).is_none() && !tools::is_listed(tools::GENERAL_WORDS, word)
        };
        let is_general = |name: &String| {
            let task = name.rsplit([' ', '/']).next().unwrap_or(name);
            !name_words(task.split('.').next().unwrap_or(task)).iter().any(says_more)
        };
        self.is_bare() && self.names.iter().any(is_general)
    }

    pub fn is_bare(&self) -> bool {
        self.operands.is_empty() && !self.flags.iter().any(Flag::narrows)
    }

    /// Whether it checks no more than its tool does by default.
    pub fn is_within_default(&self) -> bool {
        !self.has(FlagEffect::Widens) && !self.has(FlagEffect::Differs)
    }

    /// Whether one runs in a package's folder, and the other selects that package by its name.
    fn shares_package(&self, other: &Self) -> bool {
        let selects_home_of = |selecting: &Self, inside: &Self| {
            let folder = inside.home.rsplit('/').next();
            let mut packages =
                selecting.flags.iter().filter(|flag| flag.effect == FlagEffect::SelectsPackage);
            !inside.has(FlagEffect::SelectsPackage)
                && packages.any(|flag| flag.value.rsplit('/').next() == folder)
        };
        selects_home_of(self, other) || selects_home_of(other, self)
    }

    fn telling_flags(&self) -> impl Iterator<Item = &Flag> {
        self.flags.iter().filter(|flag| flag.effect != FlagEffect::Neutral)
    }

    fn covers_paths(&self, other: &Self) -> bool {
        other.paths.iter().all(|path| self.paths.iter().any(|own| self.holds(own, path)))
    }

    fn covers_operands(&self, other: &Self) -> bool {
        let holds = |own: &String, other: &String| {
            // To most test runners, a bare word is a part of a name.
            let is_word = !own.contains(['/', '.']) && self.program != "go";
            own == other || (is_word && other.contains(&**own))
        };
        self.operands.is_empty() == other.operands.is_empty()
            && other.operands.iter().all(|other| self.operands.iter().any(|own| holds(own, other)))
    }

    /// Go takes a directory for one package, unless `/...` follows it.
    fn holds(&self, own: &str, path: &str) -> bool {
        match own.strip_suffix("/...") {
            Some(tree) => lies_in(path, tree),
            None if own == "..." => lies_in(path, "."),
            None if self.program == "go" => own == path,
            None => lies_in(path, own),
        }
    }

    fn covers_flags(&self, other: &Self) -> bool {
        let is_no_narrower = |own: &Flag| match own.effect {
            FlagEffect::SelectsTests if other.has(FlagEffect::OnlyCompiles) => true,
            FlagEffect::SelectsPackage if self.shares_package(other) => true,
            _ => other.flags.iter().any(|flag| own.admits(flag)),
        };
        let is_kept = |flag: &Flag| {
            let keeps = |own: &Flag| match (&*own.name, &*flag.name) {
                ("--all-features", "--features" | "-F")
                | ("--workspace", "--all")
                | ("--all", "--workspace") => true,
                (own_name, name) => {
                    own_name == name
                        && flag
                            .value
                            .split(',')
                            .all(|value| own.value.split(',').any(|own| own == value))
                }
            };
            !matches!(flag.effect, FlagEffect::Widens | FlagEffect::Differs)
                || self.flags.iter().any(keeps)
        };
        self.flags.iter().filter(|flag| flag.narrows()).all(is_no_narrower)
            && other.flags.iter().all(is_kept)
    }

    /// A push that names no branch, or `HEAD`, is taken to be of the branch that the other names.
    fn pushes_all_of(&self, other: &Self) -> bool {
        let branches = |push: &Self| -> Vec<String> {
            let named =
                push.operands.iter().skip(1).filter_map(|refspec| refspec.rsplit(':').next());
            named
                .filter(|branch| *branch != "HEAD" && !branch.starts_with('$'))
                .map(str::to_owned)
                .collect()
        };
        let (own, others) = (branches(self), branches(other));
        let remotes = self.operands.first().zip(other.operands.first());
        remotes.is_none_or(|(own, other)| own == other)
            && self.has(FlagEffect::Differs) == other.has(FlagEffect::Differs)
            && (own.is_empty() || others.iter().all(|branch| own.contains(branch)))
    }
}

impl Flag {
    fn narrows(&self) -> bool {
        use FlagEffect::{Differs, Narrows, OnlyCompiles, SelectsPackage, SelectsTests};
        matches!(self.effect, Narrows | SelectsTests | SelectsPackage | OnlyCompiles | Differs)
    }

    /// Whether it lets through all that `other` does.
    fn admits(&self, other: &Self) -> bool {
        fn alternatives(pattern: &str) -> impl Iterator<Item = &str> {
            pattern
                .split('|')
                .flat_map(|part| part.split(" or "))
                .map(|part| part.trim_matches(['^', '(', ')', '*', '.']))
        }
        match self.effect {
            _ if self.effect != other.effect => false,
            FlagEffect::SelectsTests if !self.value.contains("not ") => alternatives(&other.value)
                .all(|name| alternatives(&self.value).any(|own| name.contains(own))),
            FlagEffect::SelectsPackage => {
                self.value.rsplit('/').next() == other.value.rsplit('/').next()
            }
            _ => self == other,
        }
    }
}

/// A test in a file, as in `a.py::b` or `a.rb:12`, lies in it too.
pub(crate) fn lies_in(path: &str, outer: &str) -> bool {
    (outer == "." && !path.starts_with('/'))
        || path
            .strip_prefix(outer)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ':', '[']))
}
