//! The programs of a script in order, each with what the shell does to its output and exit code.

pub(crate) use super::lexer::Joint;
use super::{
    invocation::{Invocation, ScriptPlace, joined},
    lexer::{self, Grouping, Pipeline, PipelineStage},
    printing::{self, PrintingCommand},
};

/// Later programs are left out.
const MOST_PROGRAMS: usize = 200;
/// A script within another's words counts as so many levels of nesting, since it is read twice.
const CARRIED_DEPTH: usize = 6;

/// How much of a program's output reaches the script's. Later variants show less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Visible {
    /// At least the end, where programs say how they fared.
    End,
    /// At most so many first lines.
    Start(usize),
    /// The lines that a search for failures matches.
    Failures,
    /// Any lines, or none.
    Some,
}

#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub invocation: Invocation,
    /// Its words as they are written.
    pub text: String,
    pub here_document: String,
    /// The files that it is redirected to, or that `tee` fills.
    pub written: Vec<String>,
    pub appends: bool,
    pub visible: Visible,
    /// What stands before its pipeline, if it begins one.
    pub joint: Option<Joint>,
    /// Whether its exit code is that of its pipeline.
    pub decides_pipeline: bool,
    /// Whether the script fails if it does.
    pub decides_script: bool,
    /// Whether it puts a file's contents into the output, or may.
    pub prints_file: bool,
    /// The files that it is given to print.
    pub printed: Vec<String>,
}

pub(crate) fn programs(script: &str, place: ScriptPlace) -> Vec<Program> {
    programs_at(script, place, 0)
}

fn programs_at(script: &str, place: ScriptPlace, depth: usize) -> Vec<Program> {
    let shell = ShellState { place, ..<_>::default() };
    let mut walk = Walk { shell, ..Walk::default() };
    let surroundings = GroupContext {
        visible: Visible::End,
        destination: OutputDestination::Output,
        decides_script: true,
        is_piped_into: false,
        depth,
    };
    walk.list(lexer::pipelines(script, depth), surroundings);
    let mut programs = walk.programs;
    // In `make > log; tail log` the second program only shows what the first printed.
    for at in 0..programs.len() {
        let (before, [reader, ..]) = programs.split_at_mut(at) else { break };
        let is_read = |file: &String| reader.prints_file && reader.printed.contains(file);
        let mut checks = before.iter_mut().filter(|program| program.invocation.matters());
        if let Some(writer) = checks.rfind(|program| program.written.iter().any(is_read)) {
            writer.visible = through(&reader.invocation).max(reader.visible);
            reader.prints_file = reader.printed.iter().any(|file| !writer.written.contains(file));
        }
    }
    if let (true, Some(last)) = (walk.has_left_out, programs.last_mut()) {
        last.prints_file = true;
    }
    programs
}

impl Program {
    /// Whether it changes files of the project, or may.
    pub fn changes_files(&self) -> bool {
        let Invocation { changes_files, operands, directory, program, .. } = &self.invocation;
        let is_lasting =
            |path: &String| !self.invocation.is_temporary(&joined(directory.as_deref(), path));
        let targets = match &**program {
            "cp" | "ln" | "rsync" => &operands[operands.len().saturating_sub(1)..],
            "sed" | "gsed" | "perl" | "chmod" => operands.get(1..).unwrap_or_default(),
            _ => operands,
        };
        let has_lasting_target = if targets.is_empty() {
            is_lasting(&".".to_owned())
        } else {
            targets.iter().any(is_lasting)
        };
        (*changes_files && has_lasting_target)
            || self.written.iter().any(|path| is_lasting(path) && !path.ends_with(".log"))
    }
}

#[derive(Clone, Default)]
struct ShellState {
    place: ScriptPlace,
    /// `set -e` and `set -o pipefail`.
    exits_on_error: bool,
    has_pipefail: bool,
}

/// Where a file's text ends up if a program prints it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OutputDestination {
    Output,
    /// In a variable, or among the words of another program.
    Words,
    /// In a file, or in a program that does not repeat it.
    Elsewhere,
}

/// What a group passes on to its programs.
#[derive(Clone, Copy)]
struct GroupContext {
    visible: Visible,
    destination: OutputDestination,
    decides_script: bool,
    is_piped_into: bool,
    depth: usize,
}

#[derive(Default)]
struct Walk {
    programs: Vec<Program>,
    shell: ShellState,
    /// Whether some variable may hold a file's text by now.
    has_file_in_variable: bool,
    /// Whether there were too many programs.
    has_left_out: bool,
}

impl Walk {
    fn list(&mut self, list: Vec<Pipeline>, outer: GroupContext) {
        // `|| exit 1` changes nothing about what a success proves.
        let only_exits = |pipeline: &Pipeline| matches!(&pipeline.stages[0].words[..], [exit, code] if exit == "exit" && code != "0");
        let list: Vec<_> = list
            .into_iter()
            .filter(|pipeline| pipeline.joint != Joint::Or || !only_exits(pipeline))
            .collect();
        let joints: Vec<Joint> = list.iter().map(|pipeline| pipeline.joint).collect();
        let last_chain = joints.iter().rposition(|joint| *joint != Joint::And).unwrap_or(0);
        for (at, pipeline) in list.into_iter().enumerate() {
            let stands_alone = joints[at..].iter().take(2).all(|joint| *joint == Joint::Sequence);
            let decides_list = pipeline.joint != Joint::Or
                && !pipeline.is_in_background
                && (at >= last_chain || (self.shell.exits_on_error && stands_alone));
            let visible = if pipeline.is_in_background { Visible::Some } else { outer.visible };
            self.pipeline(
                pipeline,
                GroupContext {
                    visible,
                    decides_script: outer.decides_script && decides_list,
                    ..outer
                },
            );
        }
    }

    fn pipeline(&mut self, pipeline: Pipeline, outer: GroupContext) {
        let room = MOST_PROGRAMS.saturating_sub(self.programs.len());
        self.has_left_out |= pipeline.stages.len() > room;
        let stages = pipeline.stages.into_iter().take(room);
        let invoked = |stage: PipelineStage| {
            (Invocation::of(&stage.words, &stage.here_document, self.shell.place.clone()), stage)
        };
        let stages: Vec<_> = stages.map(invoked).collect();
        let filters: Vec<Visible> =
            stages.iter().map(|(invocation, _)| through(invocation)).collect();
        let is_diverted = |stage: &PipelineStage| {
            stage.output_file.as_deref().is_some_and(|file| !printing::is_output_device(file))
        };
        // What is printed before this stage does not get out of the pipeline.
        let first_to_get_out = (0..stages.len()).rev().find_map(|at| {
            let (invocation, stage) = &stages[at];
            let consumes =
                || at > 0 && PrintingCommand { invocation, words: &stage.words }.consumes_input();
            if is_diverted(stage) { Some(at + 1) } else { consumes().then_some(at) }
        });
        let first = self.programs.len();
        for (at, (invocation, stage)) in stages.into_iter().enumerate() {
            let decides_pipeline = at + 1 == filters.len() || self.shell.has_pipefail;
            let is_redirected = stage.output_file.is_some() || stage.hides_errors;
            let own = if is_redirected { Visible::Some } else { outer.visible };
            let surroundings = GroupContext {
                visible: filters[at + 1..].iter().copied().fold(own, Visible::max),
                destination: if Some(at) < first_to_get_out {
                    OutputDestination::Elsewhere
                } else {
                    outer.destination
                },
                decides_script: outer.decides_script && decides_pipeline,
                is_piped_into: outer.is_piped_into || at > 0,
                depth: outer.depth + 1,
            };
            self.stage(invocation, stage, surroundings, decides_pipeline);
        }
        if let Some(program) = self.programs.get_mut(first) {
            program.joint = Some(pipeline.joint);
        }
    }

    fn stage(
        &mut self,
        mut invocation: Invocation,
        stage: PipelineStage,
        own: GroupContext,
        decides_pipeline: bool,
    ) {
        let before = self.shell.clone();
        let command = PrintingCommand { invocation: &invocation, words: &stage.words };
        let reads_file = self.reads_file(command, &stage, own);
        let prints_file = reads_file && own.destination == OutputDestination::Output;
        let printed = if prints_file { command.files() } else { Vec::new() };
        let printed = printed.into_iter().map(str::to_owned).collect();
        self.has_file_in_variable |= command.loads_file(&stage)
            || (reads_file && own.destination == OutputDestination::Words);
        let is_echoed =
            !stage.substitutions.is_empty() && (stage.group.is_some() || command.echoes());
        self.list(
            stage.substitutions,
            GroupContext {
                visible: Visible::Some,
                destination: if is_echoed { own.destination } else { OutputDestination::Words },
                decides_script: false,
                is_piped_into: false,
                ..own
            },
        );
        self.shell = before.clone();
        let inner = invocation
            .inner_script
            .take()
            .map(|script| (Grouping::Subshell, lexer::pipelines(&script, own.depth)));
        if let Some((grouping, list)) = stage.group.or(inner) {
            let is_conditional = grouping == Grouping::Conditional;
            // A branch that was not taken is as quiet as one that went well.
            let visible =
                if is_conditional { own.visible.max(Visible::Failures) } else { own.visible };
            self.list(
                list,
                GroupContext {
                    visible,
                    decides_script: own.decides_script && !is_conditional,
                    ..own
                },
            );
            if grouping == Grouping::Subshell {
                self.shell = before;
            }
            if !prints_file && stage.input_file.is_none() && stage.output_file.is_none() {
                return;
            }
        }
        self.follow(&invocation);
        let is_tee = invocation.is("tee") || invocation.is("tee-object");
        let teed = if is_tee { &invocation.operands[..] } else { &[] };
        self.programs.push(Program {
            prints_file,
            printed,
            appends: stage.appends,
            written: stage.output_file.into_iter().chain(teed.iter().cloned()).collect(),
            invocation,
            text: stage.text,
            here_document: stage.here_document,
            visible: own.visible,
            joint: None,
            decides_pipeline,
            decides_script: own.decides_script,
        });
    }

    /// Whether the program prints a file, wherever that then goes.
    fn reads_file(
        &self,
        command: PrintingCommand,
        stage: &PipelineStage,
        own: GroupContext,
    ) -> bool {
        let is_script = |text: &&str| text.contains([' ', '\n']);
        let prints = |script: &str| {
            let programs = programs_at(script, ScriptPlace::default(), own.depth + CARRIED_DEPTH);
            programs.iter().any(|program| program.prints_file)
        };
        let carries_one = || {
            let words = command.carried_words();
            let values = words.iter().map(|word| word.strip_prefix("--command=").unwrap_or(word));
            let mut scripts = values.chain([&*stage.here_document]).filter(is_script);
            !words.is_empty()
                && (command.carries_printer(stage, own.is_piped_into) || scripts.any(prints))
        };
        // A shell's script is walked as any other.
        let is_walked = command.invocation.inner_script.is_some();
        // PowerShell's searches read the files that a listing hands them.
        let follows_listing = self.programs.last().is_some_and(|last| {
            own.is_piped_into
                && matches!(&*last.invocation.program, "get-childitem" | "gci" | "dir")
        });
        stage.is_unread
            || command.prints_file(stage, own.is_piped_into && !follows_listing)
            || (self.has_file_in_variable && command.shows_variable())
            || (!is_walked && carries_one())
    }

    /// Takes in what a program does to its shell.
    fn follow(&mut self, invocation: &Invocation) {
        let shell = &mut self.shell;
        match (&*invocation.program, &invocation.operands[..]) {
            ("cd" | "pushd" | "set-location", [to]) if to != "-" => {
                shell.place.directory = Some(joined(shell.place.directory.as_deref(), to))
            }
            ("cd" | "popd", _) => shell.place.directory = None,
            ("set", operands) => {
                for flag in &invocation.flags {
                    let is_on = flag.name.starts_with('-');
                    if flag.name.contains('e') {
                        shell.exits_on_error = is_on;
                    }
                    if flag.name.ends_with('o')
                        && operands.iter().any(|option| option == "pipefail")
                    {
                        shell.has_pipefail = is_on;
                    }
                }
            }
            _ => {}
        }
    }
}

/// What a program lets through of the output that is piped into it.
fn through(filter: &Invocation) -> Visible {
    let flags = || filter.flags.iter().map(|flag| flag.name.to_ascii_lowercase());
    match &*filter.program {
        "tail" | "tee" | "cat" | "tee-object" | "out-string" => Visible::End,
        "select-object" | "select" if flags().any(|flag| flag == "-last") => Visible::End,
        "head" => {
            let mut numbers = flags().chain(filter.operands.iter().cloned());
            let lines = numbers.find_map(|word| word.trim_start_matches(['-', 'n']).parse().ok());
            if flags().any(|flag| flag.starts_with("-c")) {
                Visible::Some
            } else {
                Visible::Start(lines.unwrap_or(10))
            }
        }
        "grep" | "egrep" | "rg" | "select-string" => {
            let seeks_failures =
                filter.operands.iter().any(|pattern| pattern.to_ascii_lowercase().contains("fail"));
            let inverts = flags().any(|flag| flag.contains('v'));
            // What an inverted search takes out is noise, unless it is the failures.
            if seeks_failures == inverts { Visible::Some } else { Visible::Failures }
        }
        _ => Visible::Some,
    }
}
