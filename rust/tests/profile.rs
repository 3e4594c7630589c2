//! A profile sees all of a device's work, so it has a process to itself.

use cutwater::{Device, Launch, Module, Profile, Result};

#[test]
fn a_profile_counts_a_kernels_runs() -> Result<()> {
    let device = Device::current()?;
    let idle = Module::compile("__global__ void idle() {}", device)?.kernel("idle")?;
    // SAFETY: The kernel does nothing.
    let launch = |_| unsafe { idle.launch(Launch::threads(1), ()) };
    let (profile, ()) = Profile::record(device, || (0..3).try_for_each(launch))?;
    let rows = profile.rows()?;
    assert_eq!(rows.iter().map(|row| (&*row.name, row.calls)).collect::<Vec<_>>(), [("idle", 3)]);
    assert!(profile.table()?.contains("idle") && profile.timeline()?.contains("idle"));
    Ok(())
}
