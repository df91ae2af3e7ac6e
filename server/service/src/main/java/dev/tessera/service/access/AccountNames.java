package dev.tessera.service.access;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.util.Locale;
import java.util.regex.Pattern;

/** Which names users and projects can have. They must pass through Basic credentials, URLs and cube files. */
final class AccountNames {
    private static final Pattern USER = Pattern.compile("\\w[\\w.@-]{0,62}");
    private static final Pattern PROJECT = Pattern.compile("\\w[\\w-]{0,127}");

    private AccountNames() {}

    static String user(String name) {
        return checked(name, USER, "a user's name. Use up to 63 ASCII letters, digits and _ . @ -")
                .toLowerCase(Locale.ROOT);
    }

    @CanIgnoreReturnValue
    static String project(String name) {
        return checked(name, PROJECT, "a project's name. Use up to 128 ASCII letters, digits, _ and -");
    }

    private static String checked(String name, Pattern pattern, String what) {
        if (!pattern.matcher(name).matches()) {
            throw new TesseraException(
                    ErrorCode.INVALID_REQUEST, "'" + name + "' cannot be " + what + ", starting with no punctuation");
        }
        return name;
    }
}
