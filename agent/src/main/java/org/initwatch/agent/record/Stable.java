package org.initwatch.agent.record;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The build puts the JDK's annotation of this name in its place. The JIT compilers then take an
 * array's element for a constant once it is not zero.
 */
@Target(ElementType.FIELD)
@Retention(RetentionPolicy.RUNTIME)
@interface Stable {}
