package dev.skep.hiveql;

/**
 * One statement of a script.
 *
 * @param text the statement, without the comments around it and its closing semicolon
 * @param strings the dialect whose rules for strings have found its end
 * @param line where it starts in the script, counted from 1
 * @param column where it starts in that line, counted from 1
 */
public record StatementText(String text, Dialect strings, int line, int column) {}
