package dev.tessera.http;

/** Which server answers an endpoint. Any other passes the call on to it. */
public enum Placement {
    /** The active coordinator. */
    COORDINATOR,
    /** Any with the query role. */
    QUERY_SERVER,
    /** The one that was called. */
    HERE
}
