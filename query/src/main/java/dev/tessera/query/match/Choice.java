package dev.tessera.query.match;

import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.plan.Rejections;
import org.jspecify.annotations.Nullable;

/** A part of a statement's cached plan that each execution decides, from its parameters and its version of the cubes. */
interface Choice extends PlanNode.Placeholder {
    /** The finished plan that takes this one's place; null if no stored data gives the answer. */
    @Nullable
    PlanNode choose(PlanChooser chooser, Rejections rejections);
}
