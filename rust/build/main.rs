//! Writes the array functions, and links the library: that in `CUTWATER_LIB_DIR`, else an installed one, else
//! this checkout's.

mod functions;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

type Result<T> = std::result::Result<T, String>;

const SHARED_LIBRARY: &str = concat!("libcutwater_c.so.", env!("CARGO_PKG_VERSION_MAJOR"));

fn main() -> ExitCode {
    if let Err(message) = write_functions().and_then(|()| link()) {
        eprintln!("{message}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn read(path: &str) -> Result<String> {
    println!("cargo::rerun-if-changed={path}");
    fs::read_to_string(path).map_err(|error| format!("{path}: {error}. The crate needs its whole checkout."))
}

fn write(name: &str, text: String) -> Result<PathBuf> {
    let path = out_dir().join(name);
    fs::write(&path, text).map_err(|error| format!("{path:?}: {error}"))?;
    Ok(path)
}

fn write_functions() -> Result<()> {
    let operations = read("../include/cutwater/operations.def")?;
    let functions = read("../include/cutwater/functions.def")?;
    write("functions.rs", functions::generate(&operations, &functions)).map(drop)
}

fn link() -> Result<()> {
    let declarations = read("src/sys.rs")?;
    let functions: Vec<_> =
        declarations.split("pub fn ").skip(1).filter_map(|rest| rest.split('(').next()).collect();
    if let Some(folder) = setting("CUTWATER_LIB_DIR") {
        let remedy = "Set CUTWATER_LIB_DIR to the folder of this checkout's library, or unset it.";
        let library = shared_library(&folder, &functions).map_err(|problem| format!("{problem} {remedy}"))?;
        return link_shared(&library, &functions);
    }
    match installed().filter(|_| !is_on("CUTWATER_STATIC")).map(|folder| shared_library(&folder, &functions))
    {
        Some(Ok(library)) => return link_shared(&library, &functions),
        Some(Err(problem)) => println!("cargo::warning={problem} The checkout's is built instead."),
        None => {}
    }
    link_checkout()
}

fn is_on(name: &str) -> bool {
    setting(name).is_some_and(|value| value != "0")
}

fn setting(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn out_dir() -> PathBuf {
    env::var_os("OUT_DIR").expect("cargo sets OUT_DIR").into()
}

fn run(command: &mut Command, remedy: &str) -> Result<()> {
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("{command:?} ended with {status}. {remedy}")),
        Err(error) => Err(format!("{:?} did not start: {error}. {remedy}", command.get_program())),
    }
}

/// The folder of an installed library of this crate's version or a later one.
fn installed() -> Option<String> {
    setting("PKG_CONFIG_PATH");
    let output = Command::new(setting("PKG_CONFIG").as_deref().unwrap_or("pkg-config"))
        .args(["--variable=libdir", concat!("cutwater_c >= ", env!("CARGO_PKG_VERSION"))])
        .output()
        .ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}

/// The library in `folder`, if it has all the functions.
fn shared_library(folder: &str, functions: &[&str]) -> Result<PathBuf> {
    let library = Path::new(folder).join(SHARED_LIBRARY);
    if !library.is_absolute() {
        return Err(format!("{folder:?} is not an absolute path."));
    }
    let bytes = fs::read(&library).map_err(|error| format!("{library:?} cannot be read: {error}."))?;
    let names: Vec<_> = bytes.split(|&byte| byte == 0).filter(|name| name.starts_with(b"cw_")).collect();
    match functions.iter().find(|function| !names.contains(&function.as_bytes())) {
        Some(function) => Err(format!("{library:?} lacks {function}, so it is older than this crate.")),
        None => Ok(library),
    }
}

/// Links the shared library so that every program finds it, with no `LD_LIBRARY_PATH`.
///
/// Cargo passes no run path on to a dependent crate. But a program records the soname of what it was linked
/// with, and the loader takes a soname with a slash as a path. So programs link with an import library: it has
/// the same symbols, and the real library's path for its soname. It is never loaded itself.
fn link_shared(library: &Path, functions: &[&str]) -> Result<()> {
    let soname = if is_on("CUTWATER_RELOCATABLE") { Path::new(SHARED_LIBRARY) } else { library };
    let symbols = functions.iter().map(|function| format!("void {function}(void) {{}}\n")).collect();
    let source = write("import.c", symbols)?;
    run(
        Command::new(setting("RUSTC_LINKER").as_deref().unwrap_or("cc"))
            .args(["-shared", "-fPIC", "-nostdlib", "-Xlinker", "-soname", "-Xlinker"])
            .args([soname, &source])
            .arg("-o")
            .arg(out_dir().join("libcutwater_import.so")),
        "Install a C compiler, such as GCC.",
    )?;
    println!("cargo::rustc-link-search=native={}", out_dir().display());
    println!("cargo::rustc-link-lib=dylib=cutwater_import");
    Ok(())
}

/// Builds the library with CMake and links it statically, so that a program needs nothing of this build.
fn link_checkout() -> Result<()> {
    let remedy = "Building cutwater needs its whole checkout, CMake 3.25 and a C++20 compiler. Install them, \
                  or set CUTWATER_LIB_DIR to the folder of a built libcutwater_c.so.";
    for input in ["CMakeLists.txt", "cmake", "include", "kernels", "src", "rust/build"] {
        println!("cargo::rerun-if-changed=../{input}");
    }
    let tree = out_dir().join("cmake");
    run(Command::new("cmake").args(["-S", "build", "-DCMAKE_BUILD_TYPE=Release", "-B"]).arg(&tree), remedy)?;
    let jobs = env::var("NUM_JOBS").unwrap_or_else(|_| "1".into());
    run(Command::new("cmake").arg("--build").arg(&tree).args(["--parallel", &jobs]), remedy)?;
    println!("cargo::rustc-link-search=native={}", tree.join("lib").display());
    for library in ["static=cutwater_interface", "static=cutwater", "dylib=stdc++"] {
        println!("cargo::rustc-link-lib={library}");
    }
    Ok(())
}
