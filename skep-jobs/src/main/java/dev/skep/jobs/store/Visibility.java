package dev.skep.jobs.store;

import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;

/** Who can use the files of a directory in a store. */
enum Visibility {
    /** The store's owner, and its group if that has been allowed to write to the store's own directory. */
    PRIVATE(FsAction.NONE),
    /** Besides them, anyone may ask whether a name is there. A cluster may run as another user. */
    SEARCHABLE(FsAction.EXECUTE);

    /** What a store's own directory is made with. */
    static final FsPermission OF_A_NEW_STORE = new FsPermission(FsAction.ALL, FsAction.EXECUTE, FsAction.EXECUTE);

    private final FsAction others;

    Visibility(FsAction others) {
        this.others = others;
    }

    FsPermission ofDirectoryIn(FsPermission store) {
        return new FsPermission(FsAction.ALL, isOpenToGroup(store) ? FsAction.ALL : others, others);
    }

    static FsPermission ofFileIn(FsPermission store) {
        return new FsPermission(
                FsAction.READ_WRITE, isOpenToGroup(store) ? FsAction.READ : FsAction.NONE, FsAction.NONE);
    }

    private static boolean isOpenToGroup(FsPermission store) {
        return store.getGroupAction() == FsAction.ALL;
    }
}
