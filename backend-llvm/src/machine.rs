//! The processor that LLVM generates code for.

use inkwell::OptimizationLevel;
use inkwell::targets::{
    CodeModel, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple,
};
use weft_flat::Effort;
use weft_flat::codegen::{Arch, Cpu, Options, UnknownCpu};

/// LLVM's C interface cannot say whether it knows a name, and it aborts on one that it does not.
const X86_64_CPUS: &str = "x86-64 x86-64-v2 x86-64-v3 x86-64-v4 core2 nehalem westmere sandybridge ivybridge haswell \
    broadwell skylake skylake-avx512 cascadelake cooperlake cannonlake icelake-client icelake-server tigerlake rocketlake \
    alderlake raptorlake meteorlake arrowlake lunarlake sapphirerapids emeraldrapids graniterapids sierraforest \
    znver1 znver2 znver3 znver4 znver5";
const AARCH64_CPUS: &str = "cortex-a53 cortex-a55 cortex-a57 cortex-a72 cortex-a76 cortex-a78 cortex-a710 cortex-x1 \
    cortex-x2 neoverse-n1 neoverse-n2 neoverse-v1 neoverse-v2 ampere1 a64fx apple-m1 apple-m2 apple-m3 apple-m4";
const AARCH64_VERSIONS: &str = "8.1 8.2 8.3 8.4 8.5 8.6 8.7 8.8 8.9 9 9.1 9.2 9.3 9.4 9.5";

pub struct Machine {
    arch: Arch,
    cpu: String,
    features: String,
    relocation: RelocMode,
}

impl Machine {
    pub fn new(options: &Options) -> Result<Self, UnknownCpu> {
        let config = InitializationConfig { disassembler: false, ..Default::default() };
        match options.arch {
            Arch::X86_64 => Target::initialize_x86(&config),
            Arch::Aarch64 => Target::initialize_aarch64(&config),
        }
        let (cpu, features) = match (&options.cpu, options.arch) {
            (Cpu::Baseline, Arch::X86_64) => ("x86-64-v2".into(), String::new()),
            (Cpu::Baseline, Arch::Aarch64) => ("generic".into(), String::new()),
            (Cpu::Native, _) => {
                let (name, features) =
                    (TargetMachine::get_host_cpu_name(), TargetMachine::get_host_cpu_features());
                (name.to_string(), features.to_string())
            }
            (Cpu::Named(name), arch) => {
                named(name, arch).ok_or_else(|| UnknownCpu(name.clone()))?
            }
        };
        let relocation =
            if options.position_independent { RelocMode::PIC } else { RelocMode::Static };
        Ok(Machine { arch: options.arch, cpu, features, relocation })
    }

    /// The processor to schedule for. LLVM would tune `x86-64-v2` for one of 2011.
    pub fn tuning(&self) -> &str {
        if self.cpu.starts_with("x86-64") { "generic" } else { &self.cpu }
    }

    pub fn target(&self, effort: Effort) -> TargetMachine {
        let level = match effort {
            Effort::RunsOnce => OptimizationLevel::None,
            Effort::Straight => OptimizationLevel::Less,
            Effort::Loops | Effort::Vectors => OptimizationLevel::Default,
        };
        let triple = TargetTriple::create(self.arch.triple());
        let target = Target::from_triple(&triple).expect("the target is initialised");
        let machine = target.create_target_machine(
            &triple,
            &self.cpu,
            &self.features,
            level,
            self.relocation,
            CodeModel::Small,
        );
        machine.expect("the target has a code generator")
    }
}

/// LLVM's processor and features for a name.
fn named(name: &str, arch: Arch) -> Option<(String, String)> {
    let among = |names: &str, name: &str| names.split_whitespace().any(|known| known == name);
    let version = name.strip_prefix("armv").and_then(|name| name.strip_suffix("-a"));
    match (arch, version) {
        (Arch::X86_64, _) => among(X86_64_CPUS, name).then(|| (name.into(), String::new())),
        (Arch::Aarch64, None) => among(AARCH64_CPUS, name).then(|| (name.into(), String::new())),
        (Arch::Aarch64, Some(version)) => {
            among(AARCH64_VERSIONS, version).then(|| ("generic".into(), format!("+v{version}a")))
        }
    }
}
