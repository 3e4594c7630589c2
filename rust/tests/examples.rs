//! Runs the examples, which a plain `cargo test` builds, on every kind of device that is present.

use std::path::PathBuf;
use std::process::{Command, Output};

use cutwater::Device;

const FATBIN: &str = "../tests/fuzz/seeds/fatbin/plain.fatbin";

fn example(name: &str, device: &str) -> Command {
    let path = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("examples").join(name);
    assert!(path.exists(), "{path:?} is missing. Run `cargo build --examples` first.");
    let mut command = Command::new(path);
    // A program finds the library with no help from cargo.
    command.env("CUTWATER_DEVICE", device).env_remove("LD_LIBRARY_PATH");
    command
}

fn output_of(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

fn devices() -> Vec<&'static str> {
    ["cpu:0", "cuda:0"].into_iter().filter(|name| Device::new(name).is_ok()).collect()
}

#[test]
fn embedded_ptx_adds_on_the_chosen_device() {
    for device in devices() {
        assert_eq!(output_of(example("embedded_ptx", "cpu").arg(device)), format!("1 + 2 = 3 on {device}\n"));
    }
}

#[test]
fn a_global_changes_in_ptx_and_a_fatbin_and_the_cpu_refuses_a_cubin() {
    let output = output_of(example("module_global", "cpu").arg(FATBIN));
    for image in ["PTX", FATBIN] {
        assert!(output.contains(&format!("{image}: it was 314, and the kernel sees 271")), "{output}");
    }
    assert!(output.contains("cubin: The CPU device runs PTX"), "{output}");
}

#[test]
#[ignore = "needs a GPU of compute capability 9.0 or later"]
fn a_global_changes_in_all_three_images_on_a_gpu() {
    let output = output_of(example("module_global", "cuda").arg(FATBIN));
    assert_eq!(output.matches("it was 314, and the kernel sees 271").count(), 3, "{output}");
}

#[test]
fn buffers_are_copied_zeroed_and_filled() {
    for device in devices() {
        assert_eq!(
            output_of(&mut example("buffers_on_a_stream", device)),
            "copied 1\nzeroed 0\nfilled 2.5\n"
        );
    }
}

#[test]
fn strided_copies_land_at_their_offsets() {
    for device in devices() {
        let output = output_of(&mut example("strided_copies", device)).replace(".0", "");
        let expected = [
            "[0, 0, 17, 21, 18, 22, 19, 23, 0, 0]",
            "[17, 21, 18, 22, 19, 23]",
            "[0, 0, 0, 0, 1, 2, 0, 5, 6]",
        ];
        assert_eq!(output.lines().collect::<Vec<_>>(), expected);
    }
}

#[test]
fn launch_cost_times_each_row() {
    let output = output_of(example("launch_cost", "cpu").arg("1"));
    let times = output.lines().filter_map(|line| line.strip_suffix(" us")?.rsplit(' ').next()?.parse().ok());
    assert_eq!(times.filter(|&time: &f64| time > 0.0).count(), 3, "{output}");
}

fn check_transformer(size: &str, device: &str) {
    let folder =
        PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("{size}-{device}-{}", std::process::id()));
    assert!(
        output_of(example("transformer", device).args([size, "12"]).arg(&folder)).contains("tokens a second")
    );
    let python = std::env::var_os("PYTHON").unwrap_or("python3".into());
    let verdict = output_of(Command::new(python).arg("examples/transformer/check.py").arg(&folder));
    assert!(verdict.starts_with("The logits of 15 steps equal NumPy's"), "{verdict}");
    std::fs::remove_dir_all(folder).unwrap();
}

#[test]
fn the_transformers_logits_equal_numpys() {
    devices().into_iter().for_each(|device| check_transformer("tiny", device));
}

#[test]
#[ignore = "needs a GPU"]
fn the_transformers_logits_equal_numpys_at_the_size_of_gpt2() {
    check_transformer("gpt2", "cuda");
}
