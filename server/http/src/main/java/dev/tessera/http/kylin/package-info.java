/** Apache Kylin's REST API, as far as its drivers and schedulers call it. */
package dev.tessera.http.kylin;
