<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="1" failures="0" errors="0" time="64.565297">
	<testsuite tests="0" failures="0" time="2.293000" name="example.com/shop/worker" timestamp="2026-12-25T13:35:13Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
	</testsuite>
	<testsuite tests="1" failures="0" time="0.006000" name="example.com/shop/worker/shipping" timestamp="2026-12-25T13:35:13Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/shop/worker/shipping" name="TestBackoffDoubles" time="0.000000"></testcase>
	</testsuite>
</testsuites>