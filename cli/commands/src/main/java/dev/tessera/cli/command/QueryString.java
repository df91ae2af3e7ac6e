package dev.tessera.cli.command;

import com.google.common.net.UrlEscapers;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The parameters of a request; empty if there are none. */
final class QueryString {
    private final StringJoiner pairs = new StringJoiner("&", "?", "").setEmptyValue("");

    /** Leaves out a null value. */
    QueryString with(String name, @Nullable Object value) {
        if (value != null) {
            pairs.add(name + "=" + UrlEscapers.urlFormParameterEscaper().escape(value.toString()));
        }
        return this;
    }

    @Override
    public String toString() {
        return pairs.toString();
    }
}
