//! Random numbers.

use crate::handle::{Handle, call, get};
use crate::{Result, Value, sys};

/// A sequence of random numbers, with NumPy's draws as methods. Threads may share one. A draw is deferred and
/// fused as any expression is, and its integers are the same on every device.
#[derive(Debug)]
pub struct Generator(Handle<sys::cw_generator_handle>);

/// All that a generator's later draws depend on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GeneratorState {
    /// Made from the seed.
    pub key: u64,
    /// How many elements have been drawn.
    pub position: u64,
    /// How many generators have been spawned.
    pub children: u64,
}

impl Generator {
    /// The same seed gives the same draws.
    pub fn new(seed: u64) -> Result<Generator> {
        Generator::from_words(&[seed])
    }

    /// From a longer seed, or with no words, from the system's entropy.
    pub fn from_words(seed: &[u64]) -> Result<Generator> {
        Ok(Generator(Handle(get!(cw_generator_create(seed.as_ptr(), seed.len() as u64))?)))
    }

    /// The handle for [`sys`], which stays this object's.
    pub fn as_raw(&self) -> sys::cw_generator {
        self.0.0
    }

    pub(crate) fn as_value(&self) -> Value<'_> {
        Value::plain(sys::CW_VALUE_GENERATOR, sys::cw_value_content { generator: self.as_raw() })
    }

    /// Where it is in its sequence.
    pub fn state(&self) -> Result<GeneratorState> {
        let mut state = GeneratorState::default();
        call!(cw_generator_state(self.as_raw(), &mut state.key, &mut state.position, &mut state.children))?;
        Ok(state)
    }

    /// Goes on from `state`.
    pub fn set_state(&self, state: GeneratorState) -> Result<()> {
        call!(cw_generator_set_state(self.as_raw(), state.key, state.position, state.children))
    }

    /// A generator that is independent of this one, and of those from earlier calls.
    pub fn spawn(&self) -> Result<Generator> {
        Ok(Generator(Handle(get!(cw_generator_spawn(self.as_raw()))?)))
    }
}
