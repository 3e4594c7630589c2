//! Writes the array functions, and links the library: that in `CUTWATER_LIB_DIR`, else an installed one, else
//! one built from source.

mod functions;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

type Result<T> = std::result::Result<T, String>;

/// The shared library's soname, as CMake installs it and as a wheel has it.
const SONAMES: [&str; 2] =
    [concat!("libcutwater_c.so.", env!("CARGO_PKG_VERSION_MAJOR")), "libcutwater_c.so"];

fn main() -> ExitCode {
    if let Err(message) = write_functions().and_then(|()| link()) {
        eprintln!("{message}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

/// The root of the C++ sources. A packaged crate has a copy of them, and any other lies inside their checkout.
fn source_root() -> PathBuf {
    let own = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets CARGO_MANIFEST_DIR"));
    own.join(if own.join("native").is_dir() { "native" } else { ".." })
}

fn read(path: &Path) -> Result<String> {
    println!("cargo::rerun-if-changed={}", path.display());
    fs::read_to_string(path)
        .map_err(|error| format!("{path:?}: {error}. The crate needs its whole checkout."))
}

fn write(name: &str, text: String) -> Result<PathBuf> {
    let path = out_dir().join(name);
    fs::write(&path, text).map_err(|error| format!("{path:?}: {error}"))?;
    Ok(path)
}

fn write_functions() -> Result<()> {
    let operations = read(&source_root().join("include/cutwater/operations.def"))?;
    let functions = read(&source_root().join("include/cutwater/functions.def"))?;
    write("functions.rs", functions::generate(&operations, &functions)).map(drop)
}

fn link() -> Result<()> {
    let declarations = read(Path::new("src/sys.rs"))?;
    let functions: Vec<_> =
        declarations.split("pub fn ").skip(1).filter_map(|rest| rest.split('(').next()).collect();
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        return link_dll(&functions);
    }
    if let Some(folder) = setting("CUTWATER_LIB_DIR") {
        let remedy = "Set CUTWATER_LIB_DIR to the folder of this checkout's library, or unset it.";
        let library = shared_library(&folder, &functions).map_err(|problem| format!("{problem} {remedy}"))?;
        return link_shared(&library, &functions);
    }
    match installed().filter(|_| !is_on("CUTWATER_STATIC")).map(|folder| shared_library(&folder, &functions))
    {
        Some(Ok(library)) => return link_shared(&library, &functions),
        Some(Err(problem)) => println!("cargo::warning={problem} It is built from source instead."),
        None => {}
    }
    link_from_source()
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
    let [installed, from_wheel] = SONAMES.map(|name| Path::new(folder).join(name));
    with_functions(if installed.exists() { installed } else { from_wheel }, functions)
}

fn with_functions(library: PathBuf, functions: &[&str]) -> Result<PathBuf> {
    if !library.is_absolute() {
        return Err(format!("{:?} is not an absolute path.", library.parent().unwrap_or(&library)));
    }
    let bytes = fs::read(&library).map_err(|error| format!("{library:?} cannot be read: {error}."))?;
    let names: Vec<_> = bytes.split(|&byte| byte == 0).filter(|name| name.starts_with(b"cw_")).collect();
    match functions.iter().find(|function| !names.contains(&function.as_bytes())) {
        Some(function) => Err(format!("{library:?} lacks {function}, so it is older than this crate.")),
        None => Ok(library),
    }
}

/// Puts the DLL where `cargo run` and `cargo test` find it. `sys.rs` names it to the linker. It is not built
/// from source, since Microsoft's compiler cannot build it.
fn link_dll(functions: &[&str]) -> Result<()> {
    const DLL: &str = "cutwater_c.dll";
    let remedy = "Install cutwater's wheel, and set CUTWATER_LIB_DIR to the folder of the C library that \
                  `cutwater info` prints.";
    let folder = setting("CUTWATER_LIB_DIR").ok_or(format!("On Windows, the crate needs {DLL}. {remedy}"))?;
    let library = with_functions(Path::new(&folder).join(DLL), functions)
        .map_err(|problem| format!("{problem} {remedy}"))?;
    println!("cargo::rerun-if-changed={}", library.display());
    fs::copy(&library, out_dir().join(DLL)).map_err(|error| format!("{library:?}: {error}"))?;
    println!("cargo::rustc-link-search=native={}", out_dir().display());
    Ok(())
}

/// Links the shared library so that every program finds it, with no `LD_LIBRARY_PATH`.
///
/// Cargo passes no run path on to a dependent crate. But a program records the soname of what it was linked
/// with, and the loader takes a soname with a slash as a path. So programs link with an import library: it has
/// the same symbols, and the real library's path for its soname. It is never loaded itself.
fn link_shared(library: &Path, functions: &[&str]) -> Result<()> {
    let soname = library.file_name().filter(|_| is_on("CUTWATER_RELOCATABLE")).map_or(library, Path::new);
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
fn link_from_source() -> Result<()> {
    let remedy = "Building cutwater needs CMake 3.25 and a C++20 compiler. Install them, \
                  or set CUTWATER_LIB_DIR to the folder of a built libcutwater_c.so.";
    println!("cargo::rerun-if-changed=build");
    for input in ["CMakeLists.txt", "cmake", "include", "kernels", "src"] {
        println!("cargo::rerun-if-changed={}", source_root().join(input).display());
    }
    let tree = out_dir().join("cmake");
    let source = format!("-DCUTWATER_SOURCE={}", source_root().display());
    run(
        Command::new("cmake").args(["-S", "build", "-DCMAKE_BUILD_TYPE=Release", &source, "-B"]).arg(&tree),
        remedy,
    )?;
    let jobs = env::var("NUM_JOBS").unwrap_or_else(|_| "1".into());
    run(Command::new("cmake").arg("--build").arg(&tree).args(["--parallel", &jobs]), remedy)?;
    println!("cargo::rustc-link-search=native={}", tree.join("lib").display());
    for library in ["static=cutwater_interface", "static=cutwater", "dylib=stdc++"] {
        println!("cargo::rustc-link-lib={library}");
    }
    Ok(())
}
