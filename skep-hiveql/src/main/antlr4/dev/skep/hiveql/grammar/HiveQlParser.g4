parser grammar HiveQlParser;

options { tokenVocab = HiveQlLexer; }

import Statements, Commands, Queries, Expressions, Names;

@members {
    /** Called at the start of a feature of Hive's that has no translation. Must throw. */
    protected void refuse(Token feature) {
        throw new UnsupportedOperationException(feature.getText());
    }
}

// Hive's DDL, which a script in either dialect may hold.
ddl
    : createTable
    | createDatabase
    | useDatabase
    | show
    | alterTable
    | truncate
    | repair
    | analyze
    | describe
    ;

show: SHOW subject=(COMPACTIONS | LOCKS | TRANSACTIONS) EOF;

// Databases

useDatabase: USE (DATABASE | SCHEMA)? qualifiedName EOF;

createDatabase: CREATE (DATABASE | SCHEMA) ifNotExists? qualifiedName databaseClause* EOF;

databaseClause
    : comment
    | location
    | MANAGEDLOCATION STRING_LITERAL
    | WITH DBPROPERTIES properties
    ;

// Tables. Hive wants the clauses in one order; any order is unambiguous, so any is taken.
// The rule stops at an AS, since the query after it is in the script's dialect.

createTable
    : CREATE (TEMPORARY {refuse($TEMPORARY);})? kind=(EXTERNAL | TRANSACTIONAL | MANAGED)? TABLE
      ifNotExists? qualifiedName ('(' tableElement (',' tableElement)* ')')? tableClause* (AS | EOF)
    ;

tableElement
    : constraintName? tableConstraint
    | column
    ;

column: name type columnConstraint* comment?;

tableConstraint
    : PRIMARY KEY '(' name (',' name)* ')' traits
    | FOREIGN KEY {refuse($FOREIGN);}
    | feature=(UNIQUE | CHECK) '(' {refuse($feature);}
    ;

columnConstraint
    : constraintName? (
          (NOT NULL_WORD | PRIMARY KEY) traits
        | feature=(DEFAULT | CHECK | UNIQUE | REFERENCES) {refuse($feature);}
      )
    ;

constraintName: CONSTRAINT name;

traits: (ENABLE | DISABLE | NOT? ENFORCED)? (VALIDATE | NOVALIDATE)? (RELY | NORELY)?;

tableClause
    : comment
    | partitionedBy
    | clusteredBy
    | rowFormat
    | storedAs
    | location
    | TBLPROPERTIES properties
    | LIKE qualifiedName
    | SKEWED {refuse($SKEWED);}
    ;

partitionedBy: PARTITIONED BY '(' partitionColumn (',' partitionColumn)* ')';

partitionColumn: name type? comment?;

clusteredBy
    : CLUSTERED BY '(' name (',' name)* ')'
      (SORTED BY '(' sortColumn (',' sortColumn)* ')')?
      INTO INTEGER_LITERAL BUCKETS
    ;

sortColumn: name (ASC | DESC)?;

rowFormat: ROW FORMAT (DELIMITED delimiter* | SERDE STRING_LITERAL (WITH SERDEPROPERTIES properties)?);

delimiter
    : (
          FIELDS TERMINATED BY
        | ESCAPED BY
        | COLLECTION ITEMS TERMINATED BY
        | MAP KEYS TERMINATED BY
        | LINES TERMINATED BY
        | NULL_WORD DEFINED AS
      ) STRING_LITERAL
    ;

storedAs
    : STORED (
          AS (INPUTFORMAT input=STRING_LITERAL OUTPUTFORMAT output=STRING_LITERAL | format=WORD)
        | BY {refuse($STORED);}
      )
    ;

// Existing tables

alterTable: ALTER TABLE qualifiedName partitionSpec? alteration EOF;

alteration
    : (ADD | REPLACE) COLUMNS '(' column (',' column)* ')' (CASCADE | RESTRICT)?
    | CHANGE COLUMN? old=name column (FIRST | AFTER after=name)? (CASCADE | RESTRICT)?
    | SET (
          (TBLPROPERTIES | SERDEPROPERTIES) properties
        | SERDE STRING_LITERAL (WITH SERDEPROPERTIES properties)?
        | FILEFORMAT format=WORD
        | location
      )
    | UNSET TBLPROPERTIES (IF EXISTS)? '(' STRING_LITERAL (',' STRING_LITERAL)* ')'
    | ADD ifNotExists? newPartition+
    | DROP (IF EXISTS)? partitionSpec (',' partitionSpec)* PURGE?
    | RECOVER PARTITIONS
    ;

newPartition: partitionSpec location?;

partitionSpec: PARTITION '(' partitionValue (',' partitionValue)* ')';

partitionValue: name (comparison constant)?;

comparison: '=' | '<' ('=' | '>')? | '>' '='? | '!' '=';

constant: DATE? STRING_LITERAL | '-'? (INTEGER_LITERAL | DECIMAL_LITERAL);

truncate: TRUNCATE TABLE? qualifiedName partitionSpec? EOF;

repair: MSCK REPAIR TABLE qualifiedName (scope=(ADD | DROP | SYNC) PARTITIONS)? EOF;

analyze: ANALYZE TABLE qualifiedName partitionSpec? COMPUTE STATISTICS (FOR COLUMNS (name (',' name)*)?)? NOSCAN? EOF;

describe: (DESC | DESCRIBE) (FORMATTED | (DATABASE | SCHEMA) EXTENDED?) qualifiedName EOF;

// Types

type
    : (BOOLEAN | TINYINT | SMALLINT | INT | INTEGER | BIGINT | FLOAT | REAL | DATE | STRING | BINARY) # simpleType
    | DOUBLE PRECISION?                                                                               # simpleType
    | TIMESTAMP ('(' INTEGER_LITERAL ')')? (WITH LOCAL TIME ZONE {refuse($TIMESTAMP);})?              # timestampType
    | (CHAR | VARCHAR) '(' INTEGER_LITERAL ')'                                                        # textType
    | (DECIMAL | NUMERIC) ('(' digits=INTEGER_LITERAL (',' scale=INTEGER_LITERAL)? ')')?              # decimalType
    | ARRAY '<' type '>'                                                                              # arrayType
    | MAP '<' type ',' type '>'                                                                       # mapType
    | STRUCT '<' field (',' field)* '>'                                                               # structType
    | UNIONTYPE {refuse($UNIONTYPE);}                                                                 # unionType
    ;

wholeType: type EOF;

field: name ':' type comment?;

// Shared parts

ifNotExists: IF NOT EXISTS;

comment: COMMENT STRING_LITERAL;

location: LOCATION STRING_LITERAL;

properties: '(' property (',' property)* ')';

property: key=STRING_LITERAL '=' value=STRING_LITERAL;
