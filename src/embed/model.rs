//! Loads a sentence-embedding model from a folder, and runs it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use rten::{ModelOptions, OpRegistry, RunOptions, ThreadPool, Value};
use sha2::{Digest, Sha256};
use tokenizers::Tokenizer;

use super::right_of_way::RightOfWay;
use super::{EmbedError, TOKENIZER, Vector, WEIGHTS, reach};

/// Time grows with length, and a prompt waits for its query.
const QUERY_TOKENS: usize = 96;
const PASSAGE_TOKENS: usize = 160;
/// No token is longer, on average, so the rest of a text need not be read.
const BYTES_PER_TOKEN: usize = 12;

/// A sentence, its translation, and an unrelated one in that other language.
const PROBE: [&str; 3] = ["The cat is asleep.", "Кошка спит.", "Цены растут."];
/// A multilingual model finds the translation closer by this much at least.
const PROBE_MARGIN: f32 = 0.3;

pub struct Model {
    network: rten::Model,
    tokenizer: Tokenizer,
    id: i64,
    is_multilingual: bool,
    /// One thread each, so that a query never queues behind a passage.
    for_queries: Arc<ThreadPool>,
    for_passages: Arc<ThreadPool>,
    queries: RightOfWay,
}

impl Model {
    /// Blocks for about a tenth of a second.
    pub fn load(folder: &Path) -> Result<Self, EmbedError> {
        let unusable = |file: &str, cause: String| EmbedError::Unusable { path: folder.join(file), cause };
        let vocabulary = std::fs::read_to_string(folder.join(TOKENIZER));
        let vocabulary = vocabulary.map_err(|error| unusable(TOKENIZER, error.to_string()))?;
        let mut tokenizer =
            vocabulary.parse::<Tokenizer>().map_err(|error| unusable(TOKENIZER, error.to_string()))?;
        // With int8 weights, padding changes the vector.
        tokenizer
            .with_padding(None)
            .with_truncation(None)
            .map_err(|error| unusable(TOKENIZER, error.to_string()))?;
        let weights = folder.join(WEIGHTS);
        let id = fingerprint(&weights).map_err(|error| unusable(WEIGHTS, error.to_string()))?;
        let network = ModelOptions::with_ops(encoder_operators()).prepack_weights(true).load_file(&weights);
        let mut model = Self {
            network: network.map_err(|error| unusable(WEIGHTS, error.to_string()))?,
            tokenizer,
            id,
            is_multilingual: false,
            for_queries: Arc::new(ThreadPool::with_num_threads(1)),
            for_passages: Arc::new(ThreadPool::with_num_threads(1)),
            queries: RightOfWay::default(),
        };
        let [Ok(english), Ok(translation), Ok(unrelated)] =
            PROBE.map(|text| model.run(text, QUERY_TOKENS, &model.for_queries))
        else {
            return Err(unusable(WEIGHTS, "it does not embed sentences".to_owned()));
        };
        model.is_multilingual = english.cosine(&translation) - english.cosine(&unrelated) > PROBE_MARGIN;
        Ok(model)
    }

    /// The same wherever the folder is. Vectors of different models cannot be compared.
    pub fn id(&self) -> i64 {
        self.id
    }

    /// The id of the model in `folder`, without loading it.
    pub fn id_in(folder: &Path) -> Option<i64> {
        fingerprint(&folder.join(WEIGHTS)).ok()
    }

    /// `None` for a text that is out of the model's reach.
    pub fn embed_query(&self, text: &str) -> Result<Option<Vector>, EmbedError> {
        self.queries.claim();
        self.reaches(text).then(|| self.run(text, QUERY_TOKENS, &self.for_queries)).transpose()
    }

    /// As [`Self::embed_query`], but it lets a query, and the search with it, finish first.
    pub fn embed_passage(&self, text: &str) -> Result<Option<Vector>, EmbedError> {
        self.queries.give_way();
        self.reaches(text).then(|| self.run(text, PASSAGE_TOKENS, &self.for_passages)).transpose()
    }

    fn reaches(&self, text: &str) -> bool {
        !reach::is_opaque(text)
            && (self.is_multilingual
                || reach::is_english(text, |word| self.tokenizer.token_to_id(word).is_some()))
    }

    fn run(&self, text: &str, tokens: usize, pool: &Arc<ThreadPool>) -> Result<Vector, EmbedError> {
        let text = &text[..text.floor_char_boundary(tokens * BYTES_PER_TOKEN)];
        let outcome = catch_unwind(AssertUnwindSafe(|| self.infer(&self.encode(text, tokens)?, pool)));
        outcome.ok().flatten().ok_or(EmbedError::Failed)
    }

    fn encode(&self, text: &str, tokens: usize) -> Option<Vec<i32>> {
        let encoding = self.tokenizer.encode_fast(text, true).ok()?;
        // The last token marks the end, and stays.
        let (end, body) = encoding.get_ids().split_last()?;
        Some(body.iter().take(tokens - 1).chain([end]).map(|id| id.cast_signed()).collect())
    }

    /// The mean of the tokens' vectors.
    fn infer(&self, ids: &[i32], pool: &Arc<ThreadPool>) -> Option<Vector> {
        let mut inputs = Vec::new();
        for &input in self.network.input_ids() {
            let values = match self.network.node_info(input)?.name()? {
                "input_ids" => ids.to_vec(),
                "attention_mask" => vec![1; ids.len()],
                _ => vec![0; ids.len()],
            };
            inputs.push((input, Value::from_shape([1, ids.len()], values).ok()?.into()));
        }
        let options = RunOptions::default().with_thread_pool(Some(pool.clone()));
        let output =
            self.network.run(inputs, self.network.output_ids().get(..1)?, Some(options)).ok()?.pop()?;
        let ([_, _, size], values) = output.into_shape_vec::<f32, 3>().ok()?;
        let mut sum = vec![0.0; size];
        for token in values.chunks(size) {
            sum.iter_mut().zip(token).for_each(|(sum, value)| *sum += value);
        }
        Some(Vector::new(&sum))
    }
}

/// From the size and a sample of the weights: hashing them all would double the time to load.
fn fingerprint(weights: &Path) -> io::Result<i64> {
    let mut file = File::open(weights)?;
    let size = file.metadata()?.len();
    let mut sample = size.to_le_bytes().to_vec();
    for eighth in 0..8 {
        file.seek(SeekFrom::Start(size / 8 * eighth))?;
        (&file).take(4_096).read_to_end(&mut sample)?;
    }
    Ok(Sha256::digest(sample).iter().take(7).fold(0, |id, &byte| id << 8 | i64::from(byte)))
}

/// What BERT-style text encoders are exported with. The runtime's other operators would take megabytes.
#[rustfmt::skip]
fn encoder_operators() -> OpRegistry {
    rten::op_registry!(
        Add, Cast, Concat, ConstantOfShape, CumSum, DequantizeLinear, Div, DynamicQuantizeLinear, Equal, Erf, Expand,
        Gather, Gelu, Gemm, Identity, LayerNormalization, MatMul, MatMulInteger, Mul, Not, Pow, Range, ReduceMean,
        Reshape, Shape, Slice, Softmax, Sqrt, Squeeze, Sub, Tanh, Transpose, Unsqueeze, Where
    )
}
