//! A transformer on seeded weights generates tokens, with a cache of keys and values.
//!
//! Usage: transformer [tiny|gpt2] [TOKENS] [FOLDER]
//!
//! With a folder, it saves the weights, the tokens and the logits there, for `check.py` and `eager.py`. Time it
//! without one.

mod model;

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use cutwater::{Array, DType, Graph, Stream, ops};
use model::{Model, Size, Weights};

const TINY: Size = Size { layers: 2, heads: 4, width: 32, vocabulary: 96, context: 64 };
const GPT2: Size = Size { layers: 12, heads: 12, width: 768, vocabulary: 50257, context: 1024 };
const PROMPT: [i64; 4] = [3, 14, 15, 92];

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let (size, usual_count) = match arguments.next().as_deref() {
        None | Some("tiny") => (TINY, 12),
        Some("gpt2") => (GPT2, 256),
        Some(other) => return Err(format!("There is no size {other:?}. Choose tiny or gpt2.").into()),
    };
    let most = size.context - PROMPT.len();
    let count = (arguments.next().map_or(Some(usual_count), |text| text.parse().ok()))
        .filter(|count| (1..=most).contains(count))
        .ok_or(format!("Ask for 1 to {most} tokens."))?;
    let folder = arguments.next().map(PathBuf::from);

    let stream = Stream::current()?;
    let mut weights = Weights::new(2)?;
    let model = Model::new(&mut weights, size, PROMPT.len() + count)?;
    let token = Array::from_slice(&[0_i64], [], &stream)?;
    let position = Array::from_slice(&[0_i64], [], &stream)?;
    stream.device().synchronize()?;

    // A step leaves the likeliest token and its position where the next step reads them.
    let (step, logits) = Graph::capture(&stream, || {
        let logits = model.logits(&token, &position)?;
        token.assign(logits.argmax()?)?;
        position.assign((&position + 1)?)?;
        Ok(logits)
    })?;

    let (mut tokens, mut history) = (PROMPT.to_vec(), Vec::new());
    let mut start = Instant::now();
    for at in 0..PROMPT.len() + count - 1 {
        if let Some(&given) = PROMPT.get(at) {
            token.assign(given)?;
            stream.synchronize()?;
            start = Instant::now();
        }
        step.replay(&stream)?;
        if at + 1 >= PROMPT.len() {
            tokens.push(token.item()?); // The host sees each token as it comes, as a server's would.
        }
        if folder.is_some() {
            history.extend(logits.to_vec::<f32>()?);
        }
    }
    let rate = count as f64 / start.elapsed().as_secs_f64();
    println!("{tokens:?}\n{rate:.1} tokens a second on {}", stream.device().info()?.model);

    if let Some(folder) = folder {
        std::fs::create_dir_all(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
        let results = [
            ("heads".into(), Array::full([0; 0], size.heads, DType::Int64, &stream)?),
            ("tokens".into(), Array::from_slice(&tokens, [tokens.len()], &stream)?),
            ("logits".into(), Array::from_slice(&history, [tokens.len() - 1, size.vocabulary], &stream)?),
        ];
        for (name, array) in weights.named.iter().chain(&results) {
            ops::save_npy(folder.join(format!("{name}.npy")), array)?;
        }
    }
    Ok(())
}
