package dev.tessera.query;

import dev.tessera.query.api.ResultColumn;
import dev.tessera.query.exec.Bindings;
import dev.tessera.query.exec.PlanNode;
import java.util.List;

/** A finished physical plan, with all that it takes to run it on a project's cubes. {@link PlanJson} writes and reads it. */
public record QueryPlan(String project, PlanNode root, Bindings bindings, List<ResultColumn> columns) {}
