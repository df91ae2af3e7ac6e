package dev.tessera.core;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Errors, logs, rejects and libraries all quote where a file is. So no location may have a password in it. */
public final class UrlPasswords {
    public static final String REFUSAL = "A URL cannot have a password in it, since errors and logs would quote it. Put"
            + " credentials under `hadoop.properties` or `s3` in the server's configuration.";

    /** A password may have a raw slash. HDFS takes none, and has paths such as {@code :8020/user/ann@REALM}. */
    private static final Pattern UP_TO_PASSWORD = Pattern.compile("(?<!hdfs)://[^/:]*+:|://[^/:\\[]*+:(?!\\d++/)");

    private UrlPasswords() {}

    public static boolean in(String text) {
        Matcher start = UP_TO_PASSWORD.matcher(text);
        return start.find() && text.indexOf('@', start.end()) >= 0;
    }

    public static void refuse(@Nullable String location) {
        if (location != null && in(location)) {
            throw new TesseraException(ErrorCode.INVALID_REQUEST, REFUSAL);
        }
    }
}
