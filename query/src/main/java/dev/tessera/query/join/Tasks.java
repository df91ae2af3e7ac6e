package dev.tessera.query.join;

import java.util.function.IntConsumer;

/** Runs numbered tasks, perhaps on several threads, and returns when all are done. */
public interface Tasks {
    void run(int count, IntConsumer task);
}
