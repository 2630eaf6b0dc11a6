// Prints a truth file from javac, for the sources under FOLDER.
//
//     cd CHECKOUT && java TruthJava.java OWNER/NAME FOLDER > truth.json

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.tools.*;

public class TruthJava {
  public static void main(String[] arguments) throws Exception {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var sources = Files.walk(Path.of(arguments[1])).filter(path -> path.toString().endsWith(".java")).sorted().toList();
    var units = compiler.getStandardFileManager(null, null, null).getJavaFileObjectsFromPaths(sources);
    var options = List.of("-proc:none", "-encoding", "UTF-8", "-XDshould-stop.ifError=FLOW");
    var task = (JavacTask) compiler.getTask(null, null, problem -> {}, options, null, units);
    var trees = Trees.instance(task);
    var parsed = task.parse();
    task.analyze();

    var functions = new ArrayList<String>();
    var numbers = new LinkedHashMap<Element, Integer>();
    var calls = new LinkedHashMap<Integer, List<Element>>();
    for (var unit : parsed) {
      var file = Path.of("").toAbsolutePath().relativize(Path.of(unit.getSourceFile().toUri()));
      new TreePathScanner<Void, Integer>() {
        public Void visitMethod(MethodTree method, Integer outer) {
          long start = trees.getSourcePositions().getStartPosition(unit, method);
          long end = trees.getSourcePositions().getEndPosition(unit, method);
          if (end < 0) return null; // The compiler wrote it.
          int number = functions.size();
          var lines = unit.getLineMap();
          functions.add("[\"%s\", \"%s\", %d, %d]"
              .formatted(file, method.getName(), lines.getLineNumber(start), lines.getLineNumber(end)));
          numbers.put(trees.getElement(getCurrentPath()), number);
          calls.put(number, new ArrayList<>());
          return super.visitMethod(method, number);
        }

        public Void visitMethodInvocation(MethodInvocationTree call, Integer caller) {
          note(call, caller);
          return super.visitMethodInvocation(call, caller);
        }

        public Void visitNewClass(NewClassTree call, Integer caller) {
          note(call, caller);
          return super.visitNewClass(call, caller);
        }

        void note(Tree call, Integer caller) {
          boolean isWritten = trees.getSourcePositions().getEndPosition(unit, call) >= 0;
          if (caller != null && isWritten) calls.get(caller).add(trees.getElement(getCurrentPath()));
        }
      }.scan(unit, null);
    }

    var judged = new ArrayList<Integer>();
    var edges = new LinkedHashSet<List<Integer>>();
    var allowed = new LinkedHashSet<List<Integer>>();
    calls.forEach((caller, callees) -> {
      if (callees.stream().allMatch(ExecutableElement.class::isInstance)) judged.add(caller);
      for (var callee : callees) {
        if (!(callee instanceof ExecutableElement called)) continue;
        if (numbers.containsKey(called)) edges.add(List.of(caller, numbers.get(called)));
        var owner = (TypeElement) called.getEnclosingElement();
        boolean isAnonymous = called.getKind() == ElementKind.CONSTRUCTOR && owner.getSimpleName().isEmpty();
        numbers.forEach((other, number) -> {
          if (other == null || !other.getSimpleName().equals(called.getSimpleName())) return;
          var home = (TypeElement) other.getEnclosingElement();
          if (isAnonymous ? home.equals(task.getTypes().asElement(owner.getSuperclass()))
              : task.getElements().overrides((ExecutableElement) other, called, home)) allowed.add(List.of(caller, number));
        });
      }
    });
    System.out.printf(
        "{\"repo\": \"%s\", \"language\": \"java\", \"functions\": %s, \"judged\": %s, \"edges\": %s, \"allowed\": %s, \"signatures\": []}%n",
        arguments[0], functions, judged, edges, allowed);
  }
}
