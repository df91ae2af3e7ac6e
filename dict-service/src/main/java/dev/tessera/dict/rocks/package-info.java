/** Opens RocksDB, which only ever holds copies. */
package dev.tessera.dict.rocks;
