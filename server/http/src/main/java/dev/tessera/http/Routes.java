package dev.tessera.http;

/** Some endpoints of the API. */
public interface Routes {
    void addTo(Api api);
}
