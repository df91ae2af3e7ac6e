package dev.tessera.dict;

import com.google.common.net.UrlEscapers;
import dev.tessera.client.ApiClient;

/** Something that answers the batched binary requests of {@link Wire}: a service, or the way to one. */
public interface DictionaryEndpoint {
    byte[] assign(String dictionary, byte[] request);

    static DictionaryEndpoint of(ApiClient server) {
        return (dictionary, request) -> server.callRepeatable(
                "/internal/dictionaries?name="
                        + UrlEscapers.urlFormParameterEscaper().escape(dictionary),
                request);
    }
}
