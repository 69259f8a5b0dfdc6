package dev.turnout.testkit;

import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Where a test runs on each kind of database, {@link CurrentVersions} need only MySQL's turn. */
public final class UnchangedDatabases implements ExecutionCondition {
  private static final Pattern ARGUMENT = Pattern.compile("\\b(POSTGRESQL|SQLITE)\\b");

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    return CurrentVersions.IN_USE && ARGUMENT.matcher(context.getDisplayName()).find()
        ? ConditionEvaluationResult.disabled("The ordinary run has the same database")
        : ConditionEvaluationResult.enabled(null);
  }
}
