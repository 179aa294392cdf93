package dev.skep.core.commit;

import dev.skep.testing.HiveRelease;
import org.junit.jupiter.api.Tag;

@Tag("long")
class Hive3RecoveryIT extends RecoveryScenarios {
    Hive3RecoveryIT() {
        super(HiveRelease.HIVE_3_1);
    }
}
