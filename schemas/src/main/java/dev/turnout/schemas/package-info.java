/** A schema registry's client, and the decoding of Avro and Protobuf into JSON. */
@NullMarked
package dev.turnout.schemas;

import org.jspecify.annotations.NullMarked;
