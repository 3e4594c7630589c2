//! GPT-2's architecture, one token at a time. It is all array functions, and has no `unsafe`.

use std::f64::consts::FRAC_2_PI;

use cutwater::{Array, DType, Generator, Index, Result, call, ops, s};

#[derive(Clone, Copy)]
pub struct Size {
    pub layers: usize,
    pub heads: usize,
    pub width: usize,
    pub vocabulary: usize,
    pub context: usize,
}

/// Draws weights from a seed, and keeps each under its name.
pub struct Weights {
    generator: Generator,
    pub named: Vec<(String, Array)>,
}

impl Weights {
    pub fn new(seed: u64) -> Result<Weights> {
        Ok(Weights { generator: Generator::new(seed)?, named: Vec::new() })
    }

    fn draw(&mut self, name: String, shape: &[usize], mean: f64, spread: f64) -> Result<Array> {
        let array = call::normal(&self.generator, mean, spread).size(shape).dtype(DType::Float32).run()?;
        array.eval()?;
        self.named.push((name, array.clone()));
        Ok(array)
    }
}

struct Linear {
    weight: Array,
    bias: Array,
}

impl Linear {
    fn new(weights: &mut Weights, name: &str, inputs: usize, outputs: usize) -> Result<Linear> {
        let spread = (inputs as f64).sqrt().recip();
        Ok(Linear {
            weight: weights.draw(format!("{name}.weight"), &[outputs, inputs], 0.0, spread)?,
            bias: weights.draw(format!("{name}.bias"), &[outputs], 0.0, 0.02)?,
        })
    }

    fn apply(&self, x: Array) -> Result<Array> {
        self.weight.matmul(&x)? + &self.bias
    }
}

struct LayerNorm {
    gain: Array,
    bias: Array,
}

impl LayerNorm {
    fn new(weights: &mut Weights, name: &str, width: usize) -> Result<LayerNorm> {
        Ok(LayerNorm {
            gain: weights.draw(format!("{name}.gain"), &[width], 1.0, 0.1)?,
            bias: weights.draw(format!("{name}.bias"), &[width], 0.0, 0.02)?,
        })
    }

    fn apply(&self, x: &Array) -> Result<Array> {
        let centred = (x - x.mean()?)?;
        let deviation = (centred.square()?.mean()? + 1e-5)?.sqrt()?;
        ((centred / deviation)? * &self.gain)? + &self.bias
    }
}

fn gelu(x: Array) -> Result<Array> {
    let cubic = (&x + ((x.square()? * &x)? * 0.044715)?)?;
    (x * 0.5)? * ((cubic * FRAC_2_PI.sqrt())?.tanh()? + 1.0)?
}

/// Along the last axis.
fn softmax(x: Array) -> Result<Array> {
    let powers = (&x - call::max(&x).axes(-1).keepdims(true).run()?)?.exp()?;
    &powers / call::sum(&powers).axes(-1).keepdims(true).run()?
}

struct Block {
    attention_norm: LayerNorm,
    qkv: Linear,
    projection: Linear,
    mlp_norm: LayerNorm,
    up: Linear,
    down: Linear,
    /// The keys, then the values: [2, heads, tokens, a head's width].
    cache: Array,
}

impl Block {
    fn new(weights: &mut Weights, layer: usize, size: Size, tokens: usize) -> Result<Block> {
        let Size { heads, width, .. } = size;
        Ok(Block {
            attention_norm: LayerNorm::new(weights, &format!("{layer}.attention_norm"), width)?,
            qkv: Linear::new(weights, &format!("{layer}.qkv"), width, 3 * width)?,
            projection: Linear::new(weights, &format!("{layer}.projection"), width, width)?,
            mlp_norm: LayerNorm::new(weights, &format!("{layer}.mlp_norm"), width)?,
            up: Linear::new(weights, &format!("{layer}.up"), width, 4 * width)?,
            down: Linear::new(weights, &format!("{layer}.down"), 4 * width, width)?,
            cache: call::zeros([2, heads, tokens, width / heads]).dtype(DType::Float32).run()?,
        })
    }

    /// Stores this token's key and value, and attends to the positions that are `visible`.
    fn attend(&self, x: Array, position: &Array, visible: &Array) -> Result<Array> {
        let (heads, head_width) = (self.cache.shape()[1], self.cache.shape()[3]);
        let qkv = self.qkv.apply(x)?.reshape([3, heads, head_width])?;
        self.cache.set(s![.., .., position], qkv.slice(s![1..])?)?;

        let scores = self.cache.slice(s![0])?.vecdot(&qkv.slice(s![0, .., Index::NewAxis])?)?;
        let scores = (scores / (head_width as f64).sqrt())?;
        let shares = softmax(ops::r#where(visible, scores, f64::NEG_INFINITY)?)?;
        let weighted = (shares.expand_dims(-1)? * self.cache.slice(s![1])?)?;
        self.projection.apply(call::sum(&weighted).axes(1).run()?.ravel()?)
    }

    fn apply(&self, x: Array, position: &Array, visible: &Array) -> Result<Array> {
        let x = (&x + self.attend(self.attention_norm.apply(&x)?, position, visible)?)?;
        &x + self.down.apply(gelu(self.up.apply(self.mlp_norm.apply(&x)?)?)?)?
    }
}

pub struct Model {
    embedding: Array,
    positions: Array,
    blocks: Vec<Block>,
    norm: LayerNorm,
    tokens: usize,
}

impl Model {
    /// With room in its caches for `tokens`.
    pub fn new(weights: &mut Weights, size: Size, tokens: usize) -> Result<Model> {
        Ok(Model {
            embedding: weights.draw("embedding".into(), &[size.vocabulary, size.width], 0.0, 0.1)?,
            positions: weights.draw("positions".into(), &[size.context, size.width], 0.0, 1.0)?,
            blocks: (0..size.layers)
                .map(|layer| Block::new(weights, layer, size, tokens))
                .collect::<Result<_>>()?,
            norm: LayerNorm::new(weights, "norm", size.width)?,
            tokens,
        })
    }

    /// The logits of the token that follows `token`, which stands at `position`. Both are 0-d arrays, so that
    /// one graph serves every step.
    pub fn logits(&self, token: &Array, position: &Array) -> Result<Array> {
        let visible = ops::arange(0, self.tokens as i64)?.less_equal(position)?;
        let mut x = (self.embedding.slice(s![token])? + self.positions.slice(s![position])?)?;
        for block in &self.blocks {
            x = block.apply(x, position, &visible)?;
        }
        self.embedding.matmul(&self.norm.apply(&x)?)
    }
}
