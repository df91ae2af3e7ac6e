package dev.tessera.query.api;

import com.google.common.base.Enums;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** When a query reads the sources of its tables. */
public enum SourceMode {
    /** For what stored data cannot answer. */
    AUTO,
    /** Never; what stored data cannot answer is refused. */
    OFF,
    /** Always; no cube is used. */
    ONLY;

    /** The mode that a user has named, in any letter case; {@link #AUTO} if they have named none. */
    public static SourceMode named(@Nullable String name) {
        return name == null
                ? AUTO
                : Enums.getIfPresent(SourceMode.class, name.toUpperCase(Locale.ROOT))
                        .toJavaUtil()
                        .orElseThrow(() -> new TesseraException(
                                ErrorCode.INVALID_REQUEST, "\"source\" must be auto, off or only, not " + name));
    }
}
