package dev.tessera.realtime.scan;

import dev.tessera.core.source.SourceSplit;
import dev.tessera.store.stream.StreamBlock;

/**
 * Offsets of one partition.
 *
 * @param topicId of the topic that they belong to
 */
record TopicSplit(String topicId, StreamBlock block) implements SourceSplit {
    @Override
    public long bytes() {
        return block.bytes();
    }

    @Override
    public long rows() {
        return block.records() == StreamBlock.UNCOUNTED ? block.to() - block.from() : block.records();
    }
}
