package dev.tessera.query.exec;

import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.source.KeyFilter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of each input in turn. */
public record Union(List<PlanNode> inputs, List<Column> columns) implements PlanNode {
    @Override
    public PlanNode withInputs(List<PlanNode> others) {
        return new Union(others, columns);
    }

    @Override
    public Operator open(Execution execution) {
        return new Concatenation(
                inputs.stream().map(input -> input.open(execution)).toList());
    }

    @Override
    public List<String> explain(Execution execution) {
        return explainAs("Union", execution);
    }

    private static final class Concatenation implements Operator {
        private final List<Operator> inputs;
        private int current;

        Concatenation(List<Operator> inputs) {
            this.inputs = inputs;
        }

        @Override
        public @Nullable Morsels next() {
            for (; current < inputs.size(); current++) {
                Morsels morsels = inputs.get(current).next();
                if (morsels != null) {
                    return morsels;
                }
                inputs.get(current).close();
            }
            return null;
        }

        @Override
        public void restrict(int column, KeyFilter filter) {
            inputs.forEach(input -> input.restrict(column, filter));
        }

        @Override
        public void close() {
            inputs.forEach(Operator::close);
        }
    }
}
