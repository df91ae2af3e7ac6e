package dev.tessera.pgwire.catalog;

import dev.tessera.service.access.Session;

/**
 * Who is connected, and to which project.
 *
 * @param processId the number by which the connection is known to its client
 */
public record Login(Session session, String project, Settings settings, int processId) {}
