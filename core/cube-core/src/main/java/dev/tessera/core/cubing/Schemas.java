package dev.tessera.core.cubing;

import dev.tessera.core.column.Vector;
import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Layout;
import dev.tessera.core.segment.PartSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The stored schema of a layout. */
final class Schemas {
    private Schemas() {}

    static PartSchema of(Layout layout, List<Vector> dictionaries, Map<Integer, PartSchema.Derivation> derivations) {
        List<PartSchema.StoredDimension> dimensions = new ArrayList<>();
        for (Dimension dimension : layout.dimensions()) {
            int index = dimensions.size();
            dimensions.add(new PartSchema.StoredDimension(
                    dimension.fingerprint(),
                    dimension.type(),
                    dictionaries.get(index).size(),
                    derivations.get(index)));
        }
        return new PartSchema(
                dimensions,
                layout.measures().stream()
                        .map(measure -> new PartSchema.StoredMeasure(measure.fingerprint(), measure.function()))
                        .toList());
    }
}
