/** Plans the Hive views that mean the same in Hive and here. */
package dev.tessera.sql.hive;
