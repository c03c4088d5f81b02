//! The recurrent network that emits the heads.

use burn::tensor::Tensor;
use burn::tensor::activation::{log_softmax, sigmoid};
use dreamcoder_language::{Deadline, Library, Term, Type};

use super::partial::{PartialProgram, tokens};
use crate::TrainingExample;
use crate::network::{EXCLUDED, Network};
use crate::weights::{HIDDEN, Layer};

const MAX_LEAVES: usize = 40;

/// What one row of the decoder is given at one step.
struct DecoderInput {
    /// The token before, if there is one.
    previous: Option<usize>,
    slot: usize,
    options: Vec<usize>,
}

impl Network {
    /// The mean over `examples` of -ln P(program | task).
    pub fn sequence_loss(&self, encoded: Tensor<2>, examples: &[&TrainingExample]) -> Tensor<1> {
        let width = self.layer(Layer::DecoderOutput).dims()[1];
        let (mut state, mut losses) = (encoded.clone().tanh(), Vec::new());
        for position in 0..examples.iter().map(|example| example.targets.len()).max().unwrap_or(1) {
            let mut chosen = vec![0.0; examples.len() * width];
            let steps = examples.iter().zip(chosen.chunks_mut(width)).map(|(example, chosen)| {
                let Some(target) = example.targets.get(position) else {
                    return DecoderInput { previous: None, slot: 0, options: Vec::new() };
                };
                chosen[target.head] = -1.0 / examples.len() as f32;
                DecoderInput {
                    previous: position.checked_sub(1).map(|before| example.targets[before].head),
                    slot: target.slot,
                    options: target.candidates.iter().map(|&token| token.into()).collect(),
                }
            });
            let scores = self.advance(&mut state, encoded.clone(), &steps.collect::<Vec<_>>());
            losses.push((scores * self.matrix(chosen, width)).sum());
        }
        Tensor::cat(losses, 0).sum()
    }

    /// The programs that a beam of `width` finishes for one `encoded` task, shortest first.
    pub fn decode(
        &self,
        encoded: &Tensor<2>,
        (library, request): (&Library, &Type),
        width: usize,
        deadline: &Deadline,
    ) -> Vec<Term> {
        let (mut state, mut programs) = (encoded.clone().tanh(), Vec::new());
        let mut beam = vec![(0.0, None, PartialProgram::new(library, request))];
        while !beam.is_empty() && !deadline.has_passed() {
            let steps = beam.iter_mut().map(|(_, previous, partial)| {
                let (slot, options) = partial.options().unwrap_or_default();
                DecoderInput { previous: *previous, slot, options }
            });
            let steps: Vec<_> = steps.collect();
            let scores = self.advance(&mut state, encoded.clone(), &steps);
            let scores: Vec<f32> = scores.into_data().iter().collect();

            let mut longer = Vec::new();
            for (row, scores) in scores.chunks(tokens(library)).enumerate() {
                let options = steps[row].options.iter();
                longer.extend(options.map(|&token| (beam[row].0 + scores[token], row, token)));
            }
            longer.sort_by(|a, b| b.0.total_cmp(&a.0));
            let (mut rows, mut next) = (Vec::new(), Vec::new());
            for (score, row, token) in longer.into_iter().take(width) {
                let mut partial = beam[row].2.clone();
                if partial.write(token).is_none() || partial.least_size() > MAX_LEAVES {
                    continue;
                }
                match partial.program() {
                    Some(program) => programs.push(program),
                    None => {
                        rows.push(row as i32);
                        next.push((score, Some(token), partial));
                    }
                }
            }
            if !rows.is_empty() {
                state = state.select(0, self.indices(rows));
            }
            beam = next;
        }
        programs
    }

    /// Takes one GRU step on each row of `state`, and returns the next token's log probabilities.
    fn advance(
        &self,
        state: &mut Tensor<2>,
        encoded: Tensor<2>,
        steps: &[DecoderInput],
    ) -> Tensor<2> {
        let tokens = self.layer(Layer::DecoderOutput).dims()[1];
        let previous = steps.iter().map(|step| step.previous.unwrap_or(tokens) as i32).collect();
        let slots = steps.iter().map(|step| step.slot as i32).collect();
        let input = self.layer(Layer::DecoderTokens).select(0, self.indices(previous))
            + self.layer(Layer::Slots).select(0, self.indices(slots))
            + encoded;
        let given = input.matmul(self.layer(Layer::DecoderInput));
        let recalled = state.clone().matmul(self.layer(Layer::DecoderState));
        let part = |gates: &Tensor<2>, gate| gates.clone().narrow(1, gate * HIDDEN, HIDDEN);
        let [reset, keep] = [0, 1].map(|gate| sigmoid(part(&given, gate) + part(&recalled, gate)));
        let fresh = (part(&given, 2) + reset * part(&recalled, 2)).tanh();
        *state = fresh.clone() + keep * (state.clone() - fresh);

        let mut mask = vec![EXCLUDED; steps.len() * tokens];
        for (row, step) in mask.chunks_mut(tokens).zip(steps) {
            step.options.iter().for_each(|&token| row[token] = 0.0);
        }
        log_softmax(
            state.clone().matmul(self.layer(Layer::DecoderOutput)) + self.matrix(mask, tokens),
            1,
        )
    }
}
