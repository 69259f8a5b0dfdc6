package dev.turnout.capture;

import dev.turnout.testkit.tables.TestDatabase;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a test on each database that has the routines. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@EnumSource(
    value = TestDatabase.Kind.class,
    names = {"POSTGRESQL", "MARIADB"})
@interface OnServers {}
