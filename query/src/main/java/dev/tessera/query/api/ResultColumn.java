package dev.tessera.query.api;

import dev.tessera.core.column.DataType;

public record ResultColumn(String name, DataType type) {}
