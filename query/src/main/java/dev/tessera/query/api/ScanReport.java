package dev.tessera.query.api;

import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Layout;
import java.util.List;
import java.util.Set;

/**
 * What one scan of a cube asked for and what it was given. It holds no data, so it can be kept. Dimensions are given by
 * fingerprint.
 *
 * @param wanted the dimensions that it groups or filters by
 * @param reads one for each cuboid that some segment answered from; for detail rows, one without dimensions
 */
public record ScanReport(String cubeId, CubeModel model, Layout.Role role, Set<String> wanted, List<Read> reads) {
    /** {@code rows} are those of the blocks that were chosen. */
    public record Read(List<String> dimensions, long rows) {}

    /** The same scan, answered from a cache. */
    public ScanReport unread() {
        return new ScanReport(
                cubeId,
                model,
                role,
                wanted,
                reads.stream().map(read -> new Read(read.dimensions(), 0)).toList());
    }

    public long rows() {
        long rows = 0;
        for (Read read : reads) {
            rows += read.rows();
        }
        return rows;
    }
}
