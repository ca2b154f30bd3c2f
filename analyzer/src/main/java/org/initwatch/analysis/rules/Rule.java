package org.initwatch.analysis.rules;

import java.util.List;
import org.initwatch.finding.Finding;
import org.initwatch.model.ProcessImage;

/** A query on the model of a run, for the findings of one of its processes. */
public interface Rule {
  List<Finding> apply(Inquiry inquiry, ProcessImage process);
}
