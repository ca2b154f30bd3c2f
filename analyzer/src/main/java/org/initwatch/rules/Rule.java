package org.initwatch.rules;

import java.util.List;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;

/** A query on the model of one process. */
interface Rule {
  List<Finding> apply(Run run, ProcessImage process);
}
