package dev.tessera.store.hadoop;

import com.google.common.base.Throwables;
import dev.tessera.core.TesseraException;
import java.net.UnknownHostException;
import java.nio.channels.UnresolvedAddressException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Hadoop and HBase wrap a failure many times, and put whole stack traces in its message. */
public final class HadoopErrors {
    private HadoopErrors() {}

    /** The one line of a failure that a user can act on. */
    public static String of(Throwable failure) {
        List<Throwable> chain = Throwables.getCausalChain(failure);
        Throwable root = chain.get(chain.size() - 1);
        Optional<Throwable> explained =
                chain.stream().filter(TesseraException.class::isInstance).findFirst();
        if (explained.isEmpty()
                && (root instanceof UnknownHostException || root instanceof UnresolvedAddressException)) {
            return "unknown host";
        }
        Throwable cause = explained.orElse(root);
        return Stream.ofNullable(cause.getMessage())
                .flatMap(String::lines)
                .findFirst()
                .orElse(cause.getClass().getSimpleName())
                .replaceAll("([a-z]\\w*\\.)+[\\w$]+(Exception|Error): ", "");
    }
}
