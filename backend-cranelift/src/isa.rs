//! Cranelift's settings for each level of effort.

use cranelift_codegen::isa::{self, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use weft_flat::Effort;
use weft_flat::codegen::{Arch, Cpu, Options, UnknownCpu};

pub struct Isas([OwnedTargetIsa; 3]);

impl Isas {
    pub fn new(options: &Options) -> Result<Self, UnknownCpu> {
        let machine = machine(options)?;
        let finish =
            |effort| machine.finish(flags(options, effort)).expect("the settings suit the target");
        Ok(Isas([Effort::RunsOnce, Effort::Straight, Effort::Loops].map(finish)))
    }

    pub fn get(&self, effort: Effort) -> &dyn TargetIsa {
        &*self.0[effort as usize]
    }
}

fn machine(options: &Options) -> Result<isa::Builder, UnknownCpu> {
    let mut machine =
        isa::lookup_by_name(options.arch.triple()).expect("both targets are built in");
    match (&options.cpu, options.arch) {
        (Cpu::Native, _) => {
            cranelift_native::infer_native_flags(&mut machine).expect("the host is a target")
        }
        (Cpu::Baseline, Arch::X86_64) => {
            machine.enable("x86-64-v2").expect("Cranelift has this preset")
        }
        (Cpu::Baseline, Arch::Aarch64) => {}
        (Cpu::Named(name), arch) => {
            let known = match arch {
                Arch::X86_64 => machine.enable(name).is_ok(),
                // The atomic instructions of Armv8.1 are the one extension that this back end uses.
                Arch::Aarch64 => {
                    name.starts_with("armv")
                        && name.ends_with("-a")
                        && machine.enable("has_lse").is_ok()
                }
            };
            if !known {
                return Err(UnknownCpu(name.clone()));
            }
        }
    }
    Ok(machine)
}

fn flags(options: &Options, effort: Effort) -> settings::Flags {
    let truth = |value: bool| if value { "true" } else { "false" };
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", if effort == Effort::Loops { "speed" } else { "none" }),
        (
            "regalloc_algorithm",
            if effort == Effort::RunsOnce { "single_pass" } else { "backtracking" },
        ),
        ("enable_verifier", truth(options.verify)),
        ("is_pic", truth(options.position_independent)),
        ("enable_pinned_reg", "true"),
        // `return_call` insists on it.
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    settings::Flags::new(flags)
}
