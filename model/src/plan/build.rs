//! Making a plan a step at a time, and checking what its readers rely on.

use super::{
    Activation, Convolution, Filter, Level, Matrix, MatrixId, Operation, PERCEPTION, Plan, Reads, Resampling, Source,
    Step, Value,
};

/// Why steps don't make a plan. Steps are counted from 0.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum PlanError {
    #[error("step {step} reads nothing, or makes nothing")]
    Empty { step: usize },
    #[error("step {step} has a window but no dilation, or a dilation but no window")]
    Window { step: usize },
    #[error("step {step} reads step {operand}, which is not before it")]
    Order { step: usize, operand: usize },
    #[error("step {step} shares matrix {matrix} with a step that reads other channels")]
    Sharing { step: usize, matrix: usize },
    #[error("step {step} adds a value that has fewer channels than it makes")]
    Added { step: usize },
    #[error("nothing reads step {step}")]
    Unread { step: usize },
    #[error("the last step must be a linear convolution with four outputs, at full size")]
    Output,
    #[error("step {step} reads values of several levels, has a window in the stem, or has no level to go to")]
    Level { step: usize },
}

/// A plan that is not finished.
#[derive(Debug)]
pub struct PlanBuilder {
    plan: Plan,
}

impl Default for PlanBuilder {
    fn default() -> Self {
        Self { plan: Plan { steps: Vec::new(), matrices: Vec::new() } }
    }
}

impl PlanBuilder {
    /// The value of a source at full size. Asking again gives the same step.
    pub fn source(&mut self, source: Source) -> Value {
        self.fresh_source(source, Level::Full)
    }

    /// A source that is worked out at a level, for that level's own pixels. It can't be one that reads the frame.
    pub fn fresh_source(&mut self, source: Source, level: Level) -> Value {
        self.push_once(Operation::Source(source), source.groups(), level)
    }

    /// A source at any level, for which it is halved as often as it takes.
    pub fn source_at(&mut self, source: Source, level: Level) -> Result<Value, PlanError> {
        let first_level = if level == Level::Full { Level::Full } else { Level::Stem };
        let mut value = self.fresh_source(source, first_level);
        for _ in 0..level.halvings() {
            value = self.halve(value)?;
        }
        Ok(value)
    }

    /// A value at the next coarser level. Asking again gives the same step.
    pub fn halve(&mut self, value: Value) -> Result<Value, PlanError> {
        let level = self.level(value);
        let filter = if level == Level::Stem { Filter::Mean } else { Filter::Halve };
        self.resample(Resampling { value, filter }, level.coarser())
    }

    /// The same, by the mean of 2×2 pixels.
    pub fn average(&mut self, value: Value) -> Result<Value, PlanError> {
        let level = self.level(value);
        let filter = if level == Level::Stem { Filter::Mean } else { Filter::Average };
        self.resample(Resampling { value, filter }, level.coarser())
    }

    /// Adds a step that puts a value through the fixed filters.
    pub fn perceive(&mut self, value: Value) -> Result<Value, PlanError> {
        let Step { groups, level, .. } = *self.plan.step(value);
        if level == Level::Stem {
            return Err(PlanError::Level { step: self.plan.steps.len() });
        }
        Ok(self.push(Operation::Perceive(value), PERCEPTION.len() * groups, level))
    }

    /// A value at the next finer level.
    pub fn double(&mut self, value: Value) -> Result<Value, PlanError> {
        self.resample(Resampling { value, filter: Filter::Double }, self.level(value).finer())
    }

    /// The level of one of its values.
    pub fn level(&self, value: Value) -> Level {
        self.plan.step(value).level
    }

    /// Adds a convolution that makes so many groups of four channels, with a new matrix.
    pub fn convolve(&mut self, reads: Reads, groups: usize, activation: Activation) -> Result<Value, PlanError> {
        self.convolve_with_biases(reads, groups, activation, 1)
    }

    /// The same with so many rows of biases, which the steps that use the matrix take in turn.
    pub fn convolve_with_biases(
        &mut self,
        reads: Reads,
        groups: usize,
        activation: Activation,
        bias_rows: usize,
    ) -> Result<Value, PlanError> {
        self.check(&reads, groups)?;
        let bias_row = 4 * self.plan.blocks(&reads).len();
        let rows = bias_row + bias_rows;
        let columns = 4 * groups;
        let start = self.plan.weight_count();
        let matrix = MatrixId(self.plan.matrices.len());
        self.plan.matrices.push(Matrix {
            span: start..start + rows * columns,
            rows,
            bias_rows,
            columns,
            live_rows: self.live_rows(&reads),
            users: Vec::new(),
        });
        Ok(self.push_convolution(Convolution { reads, matrix, bias_row, activation }))
    }

    /// Adds a convolution with the weights and the activation of the earlier one `like`, which reads other values.
    pub fn convolve_again(&mut self, reads: Reads, like: Value) -> Result<Value, PlanError> {
        let step = self.plan.steps.len();
        let Some(Step { operation: Operation::Convolve(earlier), groups, .. }) = self.plan.steps.get(like.0) else {
            return Err(PlanError::Order { step, operand: like.0 });
        };
        self.check(&reads, *groups)?;
        let matrix = self.plan.matrix(earlier.matrix);
        let has_same_rows = matrix.input_rows() == 4 * self.plan.blocks(&reads).len();
        if !has_same_rows || matrix.live_rows != self.live_rows(&reads) {
            return Err(PlanError::Sharing { step, matrix: earlier.matrix.0 });
        }
        let bias_row = matrix.input_rows() + matrix.users.len() % matrix.bias_rows;
        let convolution = Convolution { reads, matrix: earlier.matrix, bias_row, activation: earlier.activation };
        Ok(self.push_convolution(convolution))
    }

    /// The plan whose output is the last step.
    pub fn finish(mut self) -> Result<Plan, PlanError> {
        let Some((last, others)) = self.plan.steps.split_last() else {
            return Err(PlanError::Output);
        };
        let is_linear = matches!(&last.operation, Operation::Convolve(it) if it.activation == Activation::Linear);
        if !is_linear || last.groups != 1 || last.level != Level::Full {
            return Err(PlanError::Output);
        }
        if let Some(step) = others.iter().position(|step| step.readers.is_empty()) {
            return Err(PlanError::Unread { step });
        }
        for index in (0..self.plan.steps.len()).rev() {
            let reach = self.plan.steps[index].reach;
            for (operand, span) in self.spans(&self.plan.steps[index].operation) {
                let read = &mut self.plan.steps[operand.0];
                read.reach = read.reach.max(reach + span);
            }
        }
        Ok(self.plan)
    }

    fn check(&self, reads: &Reads, groups: usize) -> Result<(), PlanError> {
        let step = self.plan.steps.len();
        if groups == 0 || (reads.windowed.is_empty() && reads.pointwise.is_empty()) {
            return Err(PlanError::Empty { step });
        }
        if reads.windowed.is_empty() != (reads.dilation == 0) {
            return Err(PlanError::Window { step });
        }
        let operands = [&reads.windowed[..], &reads.pointwise, reads.added.as_slice()].concat();
        if let Some(value) = operands.iter().find(|value| value.0 >= step) {
            return Err(PlanError::Order { step, operand: value.0 });
        }
        if reads.added.is_some_and(|added| self.plan.step(added).groups < groups) {
            return Err(PlanError::Added { step });
        }
        let level = self.level(operands[0]);
        if operands.iter().any(|&value| self.level(value) != level) || (level == Level::Stem && reads.dilation > 0) {
            return Err(PlanError::Level { step });
        }
        Ok(())
    }

    /// How many channels of each group of a value are used.
    fn channels(&self, value: Value) -> usize {
        match &self.plan.step(value).operation {
            Operation::Source(source) => source.channels(),
            Operation::Resample(resampling) => self.channels(resampling.value),
            Operation::Convolve(_) | Operation::Perceive(_) => 4,
        }
    }

    fn live_rows(&self, reads: &Reads) -> Vec<usize> {
        let mut rows = Vec::new();
        for (index, block) in self.plan.blocks(reads).into_iter().enumerate() {
            rows.extend(4 * index..4 * index + self.channels(block.value));
        }
        rows
    }

    fn push_convolution(&mut self, convolution: Convolution) -> Value {
        let matrix = convolution.matrix;
        let groups = self.plan.matrix(matrix).columns / 4;
        let operation = Operation::Convolve(convolution);
        let level = self.level(operation.operands()[0].value);
        let value = self.push(operation, groups, level);
        self.plan.matrices[matrix.0].users.push(value);
        value
    }

    fn resample(&mut self, resampling: Resampling, level: Option<Level>) -> Result<Value, PlanError> {
        let level = level.ok_or(PlanError::Level { step: self.plan.steps.len() })?;
        let groups = self.plan.step(resampling.value).groups;
        Ok(self.push_once(Operation::Resample(resampling), groups, level))
    }

    fn push_once(&mut self, operation: Operation, groups: usize, level: Level) -> Value {
        let earlier = self.plan.steps.iter().position(|step| step.operation == operation && step.level == level);
        earlier.map_or_else(|| self.push(operation, groups, level), Value)
    }

    fn push(&mut self, operation: Operation, groups: usize, level: Level) -> Value {
        let value = Value(self.plan.steps.len());
        let mut radius = 0;
        let mut is_learned = matches!(operation, Operation::Convolve(_));
        for (operand, span) in self.spans(&operation) {
            let read = &mut self.plan.steps[operand.0];
            radius = radius.max(read.radius + span);
            is_learned |= read.is_learned;
            if !read.readers.contains(&value) {
                read.readers.push(value);
            }
        }
        self.plan.steps.push(Step { operation, groups, level, is_learned, radius, reach: 0, readers: Vec::new() });
        value
    }

    /// The values that an operation reads, each with how many of the picture's pixels away it reads them.
    fn spans(&self, operation: &Operation) -> Vec<(Value, usize)> {
        let mut spans = Vec::new();
        for operand in operation.operands() {
            let level = self.level(operand.value);
            let span = match operation {
                Operation::Source(_) | Operation::Convolve(_) | Operation::Perceive(_) => {
                    operand.distance << level.halvings()
                }
                Operation::Resample(resampling) => resampling.filter.span(level),
            };
            spans.push((operand.value, span));
        }
        spans
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn window(value: Value, dilation: usize) -> Reads {
        Reads { windowed: vec![value], dilation, ..Reads::default() }
    }

    fn points(values: &[Value]) -> Reads {
        Reads { pointwise: values.to_vec(), ..Reads::default() }
    }

    #[test]
    fn radius_and_reach_follow_the_longest_branch() {
        let mut builder = PlanBuilder::default();
        let colour = builder.source(Source::Colour);
        let near = builder.convolve(window(colour, 1), 1, Activation::Gate).unwrap();
        let far = builder.convolve(window(near, 4), 2, Activation::Gate).unwrap();
        builder.convolve(points(&[far, near, colour]), 1, Activation::Linear).unwrap();
        let plan = builder.finish().unwrap();
        let radii: Vec<_> = plan.steps().map(|(_, step)| step.radius).collect();
        let reaches: Vec<_> = plan.steps().map(|(_, step)| step.reach).collect();
        assert_eq!(radii, [0, 1, 5, 5]);
        assert_eq!(reaches, [5, 4, 0, 0]);
        assert_eq!(plan.step(near).readers, [far, plan.output()]);
    }

    #[test]
    fn a_shared_matrix_is_counted_once_and_must_fit() {
        let mut builder = PlanBuilder::default();
        let colour = builder.source(Source::Colour);
        let start = builder.convolve(points(&[colour]), 1, Activation::Gate).unwrap();
        let first = builder.convolve(window(start, 1), 1, Activation::Linear).unwrap();
        let misfit = Err(PlanError::Sharing { step: 3, matrix: 1 });
        assert_eq!(builder.convolve_again(points(&[first]), first), misfit);
        assert_eq!(builder.convolve_again(window(colour, 1), first), misfit, "colour has only three channels");
        builder.convolve_again(window(first, 2), first).unwrap();
        assert_eq!(builder.finish().unwrap().weight_count(), 5 * 4 + 37 * 4);
    }

    #[test]
    fn faults_are_named() {
        let mut builder = PlanBuilder::default();
        let colour = builder.source(Source::Colour);
        let mut fault = |reads| builder.convolve(reads, 1, Activation::Linear).unwrap_err();
        assert_eq!(fault(Reads::default()), PlanError::Empty { step: 1 });
        assert_eq!(fault(window(colour, 0)), PlanError::Window { step: 1 });
        assert_eq!(fault(points(&[Value(1)])), PlanError::Order { step: 1, operand: 1 });
        assert_eq!(builder.halve(colour), Err(PlanError::Level { step: 1 }));
        assert_eq!(builder.double(colour), Err(PlanError::Level { step: 1 }));
        let stem = builder.source_at(Source::Position, Level::Stem).unwrap();
        let mut fault = |reads| builder.convolve(reads, 1, Activation::Linear).unwrap_err();
        assert_eq!(fault(points(&[colour, stem])), PlanError::Level { step: 2 });
        assert_eq!(fault(window(stem, 1)), PlanError::Level { step: 2 });
        builder.convolve(points(&[colour]), 1, Activation::Linear).unwrap();
        assert_eq!(builder.finish(), Err(PlanError::Unread { step: 1 }));
        assert_eq!(PlanBuilder::default().finish(), Err(PlanError::Output));
    }
}
