package dev.turnout.spring.shadow;

import static java.util.Objects.requireNonNull;
import static org.springframework.transaction.support.TransactionSynchronizationManager.bindResource;
import static org.springframework.transaction.support.TransactionSynchronizationManager.getResource;
import static org.springframework.transaction.support.TransactionSynchronizationManager.hasResource;
import static org.springframework.transaction.support.TransactionSynchronizationManager.unbindResource;

import dev.turnout.spring.support.Proxies;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.SmartTransactionObject;

/**
 * Makes a broker's transaction manager nest and roll back as usual, but never connect. The
 * templates in its transactions only report.
 */
final class BrokerlessTransactions implements SmartTransactionObject {
  private static final class Open extends ResourceHolderSupport {}

  private BrokerlessTransactions() {}

  static Object of(Object manager) {
    return Proxies.around(manager, new BrokerlessTransactions()::intercept);
  }

  private @Nullable Object intercept(MethodInvocation call) throws Throwable {
    switch (call.getMethod().getName()) {
      case "doGetTransaction" -> {
        return this;
      }
      case "isExistingTransaction" -> {
        return hasResource(this);
      }
      case "doSuspend" -> {
        return unbindResource(this);
      }
      case "doBegin" -> bindResource(this, new Open());
      case "doResume" -> bindResource(this, requireNonNull(call.getArguments()[1]));
      case "doSetRollbackOnly" -> ((Open) requireNonNull(getResource(this))).setRollbackOnly();
      case "doCleanupAfterCompletion" -> unbindResource(this);
      case "doCommit", "doRollback" -> {}
      default -> {
        return call.proceed();
      }
    }
    return null;
  }

  @Override
  public boolean isRollbackOnly() {
    return getResource(this) instanceof Open open && open.isRollbackOnly();
  }
}
