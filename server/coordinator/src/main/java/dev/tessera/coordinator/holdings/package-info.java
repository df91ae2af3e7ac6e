/** What the catalog knows of the periods that batch sources hold. */
package dev.tessera.coordinator.holdings;
