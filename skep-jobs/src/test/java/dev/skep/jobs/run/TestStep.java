package dev.skep.jobs.run;

import java.util.Set;

/** A statement that is known only by its key. */
record TestStep(Kind kind, String key, Set<String> targets, Set<String> insertKeys, boolean loadsFiles)
        implements ScriptStep {
    static TestStep insert(String key, String... targets) {
        return new TestStep(Kind.WRITE, key, Set.of(targets), Set.of("rows of " + key), false);
    }

    static TestStep overwrite(String key, String target) {
        return new TestStep(Kind.WRITE, key, Set.of(target), Set.of(), false);
    }

    static TestStep ddl(String key) {
        return new TestStep(Kind.CHANGE, key, Set.of(), Set.of(), false);
    }

    static TestStep load(String key) {
        return new TestStep(Kind.CHANGE, key, Set.of(), Set.of("rows of " + key), true);
    }

    static TestStep query(String key) {
        return new TestStep(Kind.QUERY, key, Set.of(), Set.of(), false);
    }

    @Override
    public String summary() {
        return key;
    }

    @Override
    public boolean usesVariables() {
        return false;
    }

    @Override
    public boolean hasRelativePath() {
        return false;
    }

    @Override
    public RuntimeException failure(Throwable failure) {
        return (RuntimeException) failure;
    }
}
